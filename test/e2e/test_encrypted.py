"""hec keygen, encrypt, run and decrypt, and the same from C."""

import io
import os

import numpy as np
import pytest
from harness import EXAMPLES, HEC, cmake_build, execute, hec

PROGRAM = EXAMPLES / "encrypted.he"
TABLE = np.array([[1.5, -2, 0.25, 1234.5], [0, 7, -0.001, 3]])
CLEAN = "1.5,-2,0.25,1234.5\n0,7,-0.001,3\n"


class Client:
    """Runs the commands on a small instance of the program, in one folder."""

    def __init__(self, folder, scheme):
        self.folder = folder
        self.options = [f"-DVector={scheme}", "--target=gmp"]
        self("keygen", "--insecure")

    def __call__(self, command, *arguments, status=0):
        done = hec(command, PROGRAM, *self.options, *arguments, cwd=self.folder, status=status)
        return done.stderr if status else done.stdout

    def encrypt(self, contents, *options, status=0):
        (self.folder / "x").write_bytes(contents.encode() if type(contents) is str else contents)
        return self("encrypt", "x", "--key=keys/public.key", "-o", "x.ct", *options, status=status)

    def decrypt(self, name="x.ct"):
        text = self("decrypt", name, "--key=keys/secret.key")
        return np.loadtxt(io.StringIO(text), delimiter=",", ndmin=2)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    scheme = "CKKS(depth=1, slots=4, precision=33, max_value=10**5, degree=16)"
    return Client(tmp_path_factory.mktemp("client"), scheme)


def npy(array, **options):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, **options)
    return file.getvalue()


def test_the_four_commands(client):
    client.encrypt(CLEAN)
    (client.folder / "y.npy").write_bytes(npy(np.array([2, 3, 4, 5])))
    client("encrypt", "--input", "y=y.npy", "--key=keys/public.key", "-o", "y.ct")
    client("run", "y.ct", "--input", "x=x.ct", "--key=keys/evaluation.key", "-o", "result.ct")
    wanted = TABLE * [2, 3, 4, 5] + np.roll(TABLE, -1, axis=1)
    assert np.allclose(client.decrypt("result.ct"), wanted, rtol=0, atol=1e-6)

    client("decrypt", "result.ct", "--key=keys/secret.key", "--flood=4", "-o", "shown.npy")
    assert 1e-3 < np.abs(np.load(client.folder / "shown.npy") - wanted).max() < 0.5
    for private in "keys/secret.key", "shown.npy":
        assert os.stat(client.folder / private).st_mode & 0o777 == 0o600


def test_integers_stay_integers(tmp_path):
    client = Client(tmp_path, "BFV(depth=1, slots=4, degree=16)")
    client.encrypt("0,1,2,3\n-1000000,1000000,5,6")
    decrypt = ["decrypt", "x.ct", "--key=keys/secret.key"]
    assert client(*decrypt) == "0,1,2,3\n-1000000,1000000,5,6\n"
    client(*decrypt, "-o", "x.npy")
    assert np.load(tmp_path / "x.npy").dtype == np.int64
    assert "need no flooding" in client(*decrypt, "--flood=3", status=1)


def test_mistakes_are_named_and_lose_nothing(client):
    client.encrypt(CLEAN)
    client("keygen", "--insecure", "-o", "other")
    (client.folder / "cut.ct").write_bytes((client.folder / "x.ct").read_bytes()[:-1])

    def files():
        return {path: path.read_bytes() for path in client.folder.rglob("*") if path.is_file()}

    before, run = files(), "run x.ct x.ct -o out.ct"
    for command, message in [
        ("keygen -o new", "these parameters are insecure"),
        ("keygen --insecure", "'keys/secret.key' is a secret key, which is never overwritten"),
        ("encrypt x --key=keys/public.key -o other/secret.key", "never overwritten"),
        ("encrypt x --key=keys/public.key -o x", "'x' is read by this command"),
        ("encrypt x --key=keys/public.key", "name the file to write"),
        ("encrypt --input z=x --key=keys/public.key -o z.ct", "no argument 'z'; it has x, y"),
        ("decrypt x.ct --key=keys/secret.key -o other/secret.key", "never overwritten"),
        ("decrypt x.ct --key=other/secret.key", "wrong key"),
        ("decrypt x.ct --key=none.key", "cannot read 'none.key': No such file"),
        ("decrypt cut.ct --key=keys/secret.key", "'cut.ct' is truncated"),
        ("decrypt x --key=keys/secret.key", "'x' is no key or ciphertext"),
        ("decrypt x.ct --key=keys/secret.key -DVector=BFV(1,4,degree=16)", "other parameters"),
        ("decrypt x.ct --key=keys/secret.key --word=32", "need 64-bit words"),
        (run, "the key is missing"),
        (f"{run} --key=keys/secret.key", "needs a set of evaluation keys"),
        (f"{run} --key=other/evaluation.key", "wrong key"),
        ("run x.ct -o out.ct --key=keys/evaluation.key", "each of x, y, and was given 1"),
    ]:
        assert message in client(*command.split(), status=1), command
    assert files() == before


GERMAN = "1,5;-2;0,25;1.234,5\r\n0;7;-1,00E-03;3\r\n"


@pytest.mark.parametrize(
    "contents",
    [
        "\ufeffa,b,c,d\r\n" + CLEAN.replace("\n", "\r\n"),
        "sep=;\r\nMessung 3;;;\r\n\r\nGröße;b;c;d\r\n".encode("cp1252") + GERMAN.encode(),
        ("a\tb\tc\td\n" + CLEAN.replace(",", "\t")).encode("utf-16"),
        '"a, in m","b\nin s",5" disk,"d ""x"""\r"1.5",\u22122,.25,"1,234.50"\r+0, 7 ,-1e-3,3.',
        ",,,,,\n,1.5,-2,0.25,1234.5,\n,,,,,\n,0,7,-0.001,3,\n,,,,,\n",
        "# 2 rows\n 1.5 -2  0.25 1234.5\n 0  7 -0.001 3\n",
        npy(TABLE),
        npy(np.asfortranarray(TABLE).astype(">f4"), version=(3, 0)),
        npy(np.asfortranarray(TABLE.reshape(2, 2, 2))),
    ],
    ids=range(9),
)
def test_tables_read_as_they_are_saved(client, contents):
    client.encrypt(contents)
    assert np.allclose(client.decrypt(), TABLE, rtol=0, atol=1e-8)


@pytest.mark.parametrize("dtype", ["?", "i1", ">i2", "u4", "i8", "f2"])
def test_each_type_of_array(client, dtype):
    values = np.array([0, 1, 100, 3 if "u" in dtype else -3]).astype(dtype)
    client.encrypt(npy(values))
    assert np.allclose(client.decrypt(), values.astype(float), rtol=0, atol=1e-8)


@pytest.mark.parametrize(
    "contents, message",
    [
        ("", "no line holds numbers"),
        ("1,2,3,4\n1,,3,4", "line 2, column 2 is empty"),
        ("1,2,3,4\n1,2,3", "line 2, column 4 is empty"),
        ("1,2,3,4\n1,2,3,4,5", "line 2 has 5 columns"),
        ("1\n\n2\n3\n4", "line 2, column 1 is empty"),
        ("x\n\n1\n2\n3\n4", "line 2 may be a heading or a missing number"),
        ("x\nabout 5\n1\n2\n3\n4", "line 2 may be a heading or a missing number"),
        ("1,5\n2,25", "has the shape (2, 2)"),
        ("#N/A,#N/A,#N/A,#N/A\n1,2,3,4", "line 1, column 1 holds '#N/A'"),
        ("$1,$2,$3,$4\n1,2,3,4", "holds '$1'"),
        ("1,2,3,4\n1,50%,3,4", "holds '50%'"),
        ("1;2,5;3;4\n1;2.5;3;4", "holds '2.5'"),
        ("1;2;3;1.234", "could be 1.234 or 1234; say which"),
        ('1,2,3,"1,234"', "could be 1234 or 1.234; say which"),
        ("0,1,2,3\n0.5,1.0,2.0,3.0", "may be a header"),
        ('1,2,3,"4', "never closed"),
        ("1,2,3\n4,5,6", "takes rows of 4 numbers, but the data has the shape (2, 3)"),
        (b"PK\3\4\0\0", "neither text nor a .npy file"),
        (npy(TABLE)[:-1], "truncated"),
        (npy(TABLE)[:20], "truncated"),
        (npy(TABLE * 1j), "does not hold real numbers"),
        (npy(TABLE * np.nan), "row 1, column 1 is NaN"),
    ],
    ids=range(22),
)
def test_what_is_not_clear_is_refused(client, contents, message):
    assert message in client.encrypt(contents, status=1)


def test_the_decimal_mark_can_be_named(client):
    client.encrypt("1;2;3;1.234", "--decimal=comma")
    assert np.allclose(client.decrypt(), [1, 2, 3, 1234])
    client.encrypt("Title\n\nx\n1,5\n2\n3\n4,25\n", "--decimal=comma")
    assert np.allclose(client.decrypt(), [1.5, 2, 3, 4.25])


def test_running_out_of_depth_points_at_the_line(source):
    path = source("export fn f(x: CKKS(1, 4)) {\n  let y = x * x + x\n  return y * x\n}")
    error = hec("keygen", path, status=1).stderr
    assert error.startswith(f"{path}:3:12: error: this is deeper than the program's depth of 1")


def test_the_c_demo(tmp_path):
    path = f"{HEC.parent}:{os.environ['PATH']}"
    env = {"PATH": path, "CC": "clang-22"}
    cmake_build(EXAMPLES / "encrypted_demo", tmp_path, "-DHEC_TARGET=c", env=env)
    assert "CKKS, N = 8192" in execute(tmp_path / "encrypted_demo", cwd=tmp_path).stdout
