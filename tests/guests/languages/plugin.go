// A reactor, whose export works only once _initialize has started Go's runtime.
package main

import "math/big"

var base = big.NewInt(1)

//go:wasmexport factorial_digits
func factorialDigits(n int64) int32 {
	product := new(big.Int).MulRange(base.Int64(), n)
	return int32(len(product.String()))
}

func main() {}
