// Package baseline checks that today's OpenAPI document breaks no client of the last release's.
package baseline
