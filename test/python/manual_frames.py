"""What the manual's snippets leave out. A key starts a snippet, and `@@` is its place."""

C_MAIN = """
#include "{header}"
extern uint64_t *a, *b, *a1, *b1, *a2, *b2, *ka_words, *kb_words;
extern size_t count;
{declarations}
void snippet(void) {{
@@
}}
"""
MLIR_FUNCTION = "{aliases}\nfunc.func @snippet({arguments}) {{\n@@\nreturn\n}}"
MODULUS = "!mod.modulus<52, 41>"

FRAMES = {
    "export fn masked": """
let Top = Ring(16, primes(16, [30] * 3))
fn Level(l) { return Ring(16, Top.moduli[:l]) }
@@""",
    "export fn lookup": "let R = Ring(16, primes(16, [30]))\n@@",
    'm = hec.compile("heaan_mul.he", params': """
import os, hec
os.symlink("examples/heaan_mul.he", "heaan_mul.he")
R = hec.Ring(16, 97)
def encrypt(a: R): return a + 1
def decrypt(a: R): return a - 1
@@""",
    "@hec.family": """
N, chain = 16, hec.primes(16, [30] * 3)
Top = hec.Ring(N, chain)
@@
assert masked(1, [2] + [0] * 15, [3] + [0] * 15).tolist()[0] == 6""",
    # It needs a GPU. test_device.py makes these calls on the emulator.
    'mul = hec.compile("heaan_mul.he", target="cuda")': "compile('''@@''', 'snippet', 'exec')",
    "batches = [blend.encrypt": """
import distributed
table = np.tile(np.eye(4), (25, 1))
cluster = distributed.LocalCluster(
    n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None,
    scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
)
address = cluster.scheduler_address
@@
assert len(results) == len(batches)""",
    "hec_context *context;\nhec_key *ka": C_MAIN.format(header="heaan_mul.h", declarations=""),
    "heaan_mul_create(&context);": C_MAIN.format(
        header="heaan_mul.h",
        declarations="""
extern hec_context *context;
extern hec_key *ka, *kb;
extern hec_stream stream;
extern void *graph, cudaStreamBeginCapture(hec_stream, int);
extern void cudaStreamEndCapture(hec_stream, void *);
enum { cudaStreamCaptureModeGlobal };""",
    ),
    "hec_heaan_keys *keys;": C_MAIN.format(
        header="keys/heaan.h", declarations="extern hec_context *context;"
    ),
    "hec_app_create(": C_MAIN.format(
        header="keys/application.h",
        declarations="""
extern hec_context *context;
extern hec_app *app;
extern hec_keys keys;
extern hec_object *x, *y, *result;
extern double *values;
extern size_t rows;""",
    ),
    "%z = poly.unsigned": MLIR_FUNCTION.format(
        aliases="", arguments="%a: !poly.element<4096, [2**60]>"
    ),
    "%sum = poly.loop": MLIR_FUNCTION.format(
        aliases="""
!R = !poly.element<4, [17]>
!Rs = !poly.array<!R, 512>
func.func private @lookup.body(%sum: !R, %x: !R, %y: !R) -> !R { return %sum : !R }""",
        arguments="%zero: !R, %query: !Rs, %table: !Rs",
    ),
    "%r = rns.crt": MLIR_FUNCTION.format(
        aliases="#basis_3p = #rns.basis<[40961, 65537, 114689] roots [12, 13, 2]>",
        arguments="%x: !rns.limbs<4096, 60>",
    ),
    '%sum = kernel.map "pointwise"': MLIR_FUNCTION.format(
        aliases="!rows = !kernel.array<64, i64, mod = <52, 41>>",
        arguments="%a: !rows, %b: !rows, %n: index, %moduli: memref<?xi64>",
    ),
    "%t = mod.mul_fixed": MLIR_FUNCTION.format(
        aliases="", arguments=f"%x: i64, %y: i64, %w: i64, %companion: i64, %p: {MODULUS}"
    ),
    "%t = hls.instruction": MLIR_FUNCTION.format(
        aliases='memref.global "private" @file : memref<1x2x8xi10> = uninitialized',
        arguments="%a: !hls.row, %unit: index, %row: index, %pass: index, %i: index, "
        "%words: memref<2xi10>",
    ),
}


def framed(snippet):
    frames = [frame for start, frame in FRAMES.items() if snippet.startswith(start)]
    return frames[0].replace("@@", snippet) if frames else snippet
