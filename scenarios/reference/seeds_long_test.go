//go:build long

package reference_test

const lastSeed = 20
