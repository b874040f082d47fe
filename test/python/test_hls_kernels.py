import hec


def test_two_designs_are_simulated_side_by_side():
    R = hec.Ring(16, 97)
    options = {"target": "hls", "schedule": {"vendor": "catapult", "butterflies": 2}}

    @hec.kernel(**options)
    def product(a: R, k: hec.key(R)):
        return a * k

    @hec.kernel(**options)
    def total(a: R, b: R):
        return a + b

    a, x = list(range(16)), [0, 1] + [0] * 14
    assert product.bind(k=x)(a).tolist() == [82, *range(15)]
    assert total(a, a).tolist() == list(range(0, 32, 2))
    assert "ac_int<" in product.source()
