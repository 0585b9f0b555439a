// Package console holds the web console, if go generate built it before the binary was built.
package console

import (
	"embed"
	"io/fs"
)

//go:generate npm ci --no-audit --no-fund --loglevel error
//go:generate npm run build

//go:embed all:dist
var dist embed.FS

// Files returns index.html and assets/, or nothing that opens if the console is not built.
func Files() fs.FS {
	files, _ := fs.Sub(dist, "dist/app") // it fails only for a malformed path
	return files
}
