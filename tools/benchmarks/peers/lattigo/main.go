// Times Lattigo. ../../peers.py describes the arguments and the output.
package main

import (
	"fmt"
	"math"
	"math/bits"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/tuneinsight/lattigo/v6/core/rlwe"
	"github.com/tuneinsight/lattigo/v6/schemes/ckks"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func parsePrimes(text string) (primes []uint64) {
	for _, prime := range strings.Split(text, ",") {
		primes = append(primes, must(strconv.ParseUint(prime, 10, 64)))
	}
	return primes
}

// Each call takes milliseconds, so none are grouped.
func leastTime(seconds float64, call func()) float64 {
	call()
	least := math.Inf(1)
	for samples, start := 0, time.Now(); samples < 3 || time.Since(start).Seconds() < seconds; samples++ {
		before := time.Now()
		call()
		least = min(least, time.Since(before).Seconds())
	}
	return least
}

func main() {
	primes := parsePrimes(os.Args[3])
	params := must(ckks.NewParametersFromLiteral(ckks.ParametersLiteral{
		LogN:            bits.TrailingZeros(uint(must(strconv.Atoi(os.Args[2])))),
		Q:               primes,
		P:               parsePrimes(os.Args[4]),
		LogDefaultScale: bits.Len64(primes[len(primes)-1]),
	}))
	seconds := must(strconv.ParseFloat(os.Args[7], 64))
	if os.Args[1] == "classify" {
		fmt.Println(timeClassifier(params, os.Args[8], seconds))
		return
	}
	generator := rlwe.NewKeyGenerator(params)
	secret := generator.GenSecretKeyNew()
	encryptor := rlwe.NewEncryptor(params, secret)
	zero := ckks.NewPlaintext(params, params.MaxLevel())
	a, b := must(encryptor.EncryptNew(zero)), must(encryptor.EncryptNew(zero))
	result := ckks.NewCiphertext(params, 1, params.MaxLevel())

	var call func()
	switch os.Args[1] {
	case "ckks_mul":
		key := generator.GenRelinearizationKeyNew(secret)
		evaluator := ckks.NewEvaluator(params, rlwe.NewMemEvaluationKeySet(key))
		rescaled := ckks.NewCiphertext(params, 1, params.MaxLevel()-1)
		call = func() {
			check(evaluator.MulRelin(a, b, result))
			check(evaluator.Rescale(result, rescaled))
		}
	case "ckks_rotate":
		key := generator.GenGaloisKeyNew(params.GaloisElement(1), secret)
		evaluator := ckks.NewEvaluator(params, rlwe.NewMemEvaluationKeySet(nil, key))
		call = func() { check(evaluator.Rotate(a, 1, result)) }
	case "ckks_rotate_many":
		steps := []int{1, 2, 3, 4}
		keys := generator.GenGaloisKeysNew(params.GaloisElements(steps), secret)
		evaluator := ckks.NewEvaluator(params, rlwe.NewMemEvaluationKeySet(nil, keys...))
		results := must(evaluator.RotateHoistedNew(a, steps))
		call = func() { check(evaluator.RotateHoisted(a, steps, results)) }
	default:
		panic("no operation " + os.Args[1])
	}
	fmt.Println(leastTime(seconds, call))
}
