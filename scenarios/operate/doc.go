// Package operate has the scenarios of 'loupe serve --check' and of reloading on SIGHUP.
package operate
