package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"time"
)

// fileTime is fixed, so that the same sources give the same checksums.
var fileTime = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

// pack puts files in a directory, in the kind of archive that a system opens unaided.
func pack(system, dir string, files []file) (file, error) {
	write, ending := writeTar, ".tar.gz"
	if system == "windows" {
		write, ending = writeZip, ".zip"
	}
	var archive bytes.Buffer
	err := write(&archive, dir, files)
	return file{dir + ending, plain, archive.Bytes()}, err
}

func writeTar(to io.Writer, dir string, files []file) error {
	zipped := gzip.NewWriter(to)
	archive := tar.NewWriter(zipped)
	for _, f := range files {
		if err := archive.WriteHeader(&tar.Header{Name: dir + "/" + f.name, Mode: int64(f.mode), Size: int64(len(f.content)), ModTime: fileTime}); err != nil {
			return err
		} else if _, err := archive.Write(f.content); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), zipped.Close())
}

func writeZip(to io.Writer, dir string, files []file) error {
	archive := zip.NewWriter(to)
	for _, f := range files {
		header := &zip.FileHeader{Name: dir + "/" + f.name, Method: zip.Deflate, Modified: fileTime}
		header.SetMode(f.mode)
		if entry, err := archive.CreateHeader(header); err != nil {
			return err
		} else if _, err := entry.Write(f.content); err != nil {
			return err
		}
	}
	return archive.Close()
}
