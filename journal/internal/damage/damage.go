// Package damage keeps a bad bbolt file from ending the process.
package damage

import (
	"fmt"
	"runtime/debug"
)

// Survive runs use, and turns the panics and memory faults that bbolt meets in a bad file
// into an error that wraps damaged.
func Survive(damaged error, use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", damaged, cause)
		}
	}()
	return use()
}
