// Package chaos puts a Loupe under a mixed load and through every kind of fault, and then holds its
// journal to a ledger that was kept apart from it. docs/operations.md gives the method.
//
// It runs on Linux on amd64. Start with Endure.
package chaos
