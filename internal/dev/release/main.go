// Command release builds an archive for each system, with checksums, in a folder. It publishes nothing.
//
//	go run ./internal/dev/release v1.2.3 dist
package main

import (
	"archive/tar"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/otiai10/copy"
	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"
)

const modulePath = "github.com/vaultgate/migrate"

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: go run ./internal/dev/release VERSION FOLDER")
	}
	if err := release(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func release(version, dir string) error {
	// One file with an awkward name would keep `go install` by version from working for everyone.
	if err := zip.CreateFromDir(io.Discard, module.Version{Path: modulePath, Version: version}, "."); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	var sums strings.Builder
	for _, target := range [][2]string{{"linux", "amd64"}, {"linux", "arm64"}, {"darwin", "amd64"}, {"darwin", "arm64"}} {
		name := fmt.Sprintf("migrate_%s_%s_%s.tar.gz", version, target[0], target[1])
		sum, err := archive(filepath.Join(dir, name), version, target[0], target[1])
		if err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sum, name)
	}
	return os.WriteFile(filepath.Join(dir, "SHA256SUMS"), []byte(sums.String()), 0o644)
}

func archive(path, version, system, processor string) (sum []byte, err error) {
	contents, err := os.MkdirTemp("", "migrate-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(contents)
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w -X main.released="+version, "-o", filepath.Join(contents, "migrate"), "./cmd/migrate")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+processor), os.Stderr
	if err := build.Run(); err != nil {
		return nil, err
	}
	for _, name := range []string{"README.md", "RUNBOOK.md", "LICENSE", "docs", "examples"} {
		if err := copy.Copy(name, filepath.Join(contents, name)); err != nil {
			return nil, err
		}
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	compressed := gzip.NewWriter(io.MultiWriter(file, hash))
	packed := tar.NewWriter(compressed)
	err = errors.Join(packed.AddFS(os.DirFS(contents)), packed.Close(), compressed.Close(), file.Close())
	return hash.Sum(nil), err
}
