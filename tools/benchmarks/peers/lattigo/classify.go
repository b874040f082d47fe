// Times a classifier in the layout that hec uses. ../../applications.py writes the model.
package main

import (
	"encoding/json"
	"math"
	"os"

	"github.com/tuneinsight/lattigo/v6/circuits/ckks/lintrans"
	"github.com/tuneinsight/lattigo/v6/circuits/ckks/polynomial"
	"github.com/tuneinsight/lattigo/v6/core/rlwe"
	"github.com/tuneinsight/lattigo/v6/schemes/ckks"
	"github.com/tuneinsight/lattigo/v6/utils/bignum"
)

// Vectors have all slots, and rotations count slots.
type layer struct {
	Diagonals  lintrans.Diagonals[float64]
	Folds      []int
	Bias       []float64
	Activation []float64
}

type model struct {
	Layers           []layer
	Inputs, Expected [][]float64
}

type step func(*rlwe.Ciphertext) *rlwe.Ciphertext

// Encodes all that the layer needs at this level, and makes its keys. It returns the next level.
func prepare(params ckks.Parameters, l layer, level int, secret *rlwe.SecretKey) (step, int) {
	encoder, generator := ckks.NewEncoder(params), rlwe.NewKeyGenerator(params)
	shape := lintrans.Parameters{
		DiagonalsIndexList:        l.Diagonals.DiagonalsIndexList(),
		LevelQ:                    level,
		LevelP:                    params.MaxLevelP(),
		Scale:                     rlwe.NewScale(params.Q()[level]),
		LogDimensions:             params.LogMaxDimensions(),
		LogBabyStepGiantStepRatio: 1,
	}
	matrix := lintrans.NewTransformation(params, shape)
	check(lintrans.Encode(encoder, l.Diagonals, matrix))
	weights, bias := ckks.NewPlaintext(params, level), ckks.NewPlaintext(params, level-1)
	weights.Scale = shape.Scale
	check(encoder.Encode(l.Diagonals[0], weights))
	elements := append(matrix.GaloisElements(params), params.GaloisElements(l.Folds)...)
	evaluator := ckks.NewEvaluator(params, rlwe.NewMemEvaluationKeySet(
		generator.GenRelinearizationKeyNew(secret), generator.GenGaloisKeysNew(elements, secret)...))
	linear, polynomials := lintrans.NewEvaluator(evaluator), polynomial.NewEvaluator(params, evaluator)

	isSquare, levels, isBiasEncoded := len(l.Activation) == 3, 1, false
	var activation bignum.Polynomial
	if len(l.Activation) > 0 {
		activation = bignum.NewPolynomial(bignum.Monomial, append([]float64{0}, l.Activation[1:]...), nil)
		// The sigmoid's even terms are zero, but for the constant, which is added apart.
		activation.IsEven = false
		levels += int(math.Ceil(math.Log2(float64(len(l.Activation)))))
	}
	if isSquare {
		levels = 2
	}
	return func(c *rlwe.Ciphertext) *rlwe.Ciphertext {
		if len(l.Diagonals) == 1 {
			c = must(evaluator.MulNew(c, weights))
		} else {
			c = must(linear.EvaluateNew(c, matrix))
		}
		check(evaluator.Rescale(c, c))
		for _, steps := range l.Folds {
			check(evaluator.Add(c, must(evaluator.RotateNew(c, steps)), c))
		}
		if !isBiasEncoded {
			bias.Scale, isBiasEncoded = c.Scale, true
			check(encoder.Encode(l.Bias, bias))
		}
		check(evaluator.Add(c, bias, c))
		if isSquare {
			check(evaluator.MulRelin(c, c, c))
			check(evaluator.Rescale(c, c))
		} else if len(l.Activation) > 0 {
			c = must(polynomials.Evaluate(c, activation, params.DefaultScale()))
			check(evaluator.Add(c, l.Activation[0], c))
		}
		return c
	}, level - levels
}

func timeClassifier(params ckks.Parameters, path string, seconds float64) float64 {
	var m model
	check(json.Unmarshal(must(os.ReadFile(path)), &m))
	secret, public := rlwe.NewKeyGenerator(params).GenKeyPairNew()
	steps, level := make([]step, len(m.Layers)), params.MaxLevel()
	for i, l := range m.Layers {
		steps[i], level = prepare(params, l, level, secret)
	}
	encoder, encryptor := ckks.NewEncoder(params), rlwe.NewEncryptor(params, public)
	inputs, results := make([]*rlwe.Ciphertext, len(m.Inputs)), make([]*rlwe.Ciphertext, len(m.Inputs))
	for i, values := range m.Inputs {
		plain := ckks.NewPlaintext(params, params.MaxLevel())
		check(encoder.Encode(values, plain))
		inputs[i] = must(encryptor.EncryptNew(plain))
	}
	least := leastTime(seconds, func() {
		for i, c := range inputs {
			for _, each := range steps {
				c = each(c)
			}
			results[i] = c
		}
	})
	found := make([]float64, params.MaxSlots())
	for i, c := range results {
		check(encoder.Decode(rlwe.NewDecryptor(params, secret).DecryptNew(c), found))
		for slot, wanted := range m.Expected[i] {
			if !(math.Abs(found[slot]-wanted) < 0.05) {
				panic("Lattigo's result is not the plain model's")
			}
		}
	}
	return least
}
