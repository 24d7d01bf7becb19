// Command release builds an archive for each system, with checksums, in a folder. It publishes nothing.
//
//	go run ./internal/dev/release v1.2.3 dist
package main

import (
	"archive/tar"
	"compress/gzip"
	"crypto/sha256"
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

// target is a GOOS and a GOARCH.
type target struct{ system, processor string }

var targets = []target{{"linux", "amd64"}, {"linux", "arm64"}, {"darwin", "amd64"}, {"darwin", "arm64"}}

// shipped is what each archive holds beside the program.
var shipped = []string{"README.md", "RUNBOOK.md", "LICENSE", "docs", "examples"}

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
	for _, t := range targets {
		name := fmt.Sprintf("migrate_%s_%s_%s.tar.gz", version, t.system, t.processor)
		sum, err := archive(filepath.Join(dir, name), version, t)
		if err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sum, name)
	}
	return os.WriteFile(filepath.Join(dir, "SHA256SUMS"), []byte(sums.String()), 0o644)
}

// archive writes one target's archive, and gives its SHA-256.
func archive(path, version string, t target) (sum []byte, err error) {
	contents, err := os.MkdirTemp("", "migrate-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(contents)
	if err := build(filepath.Join(contents, "migrate"), version, t); err != nil {
		return nil, err
	}
	for _, name := range shipped {
		if err := copy.Copy(name, filepath.Join(contents, name)); err != nil {
			return nil, err
		}
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	hash := sha256.New()
	if err := pack(io.MultiWriter(file, hash), contents); err != nil {
		return nil, err
	}
	return hash.Sum(nil), file.Close()
}

func build(program, version string, t target) error {
	linkerFlags := "-ldflags=-s -w -X main.released=" + version
	cmd := exec.Command("go", "build", "-trimpath", linkerFlags, "-o", program, "./cmd/migrate")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.system, "GOARCH="+t.processor)
	cmd.Stderr = os.Stderr
	return cmd.Run()
}

// pack writes a folder as a .tar.gz.
func pack(w io.Writer, dir string) error {
	compressed := gzip.NewWriter(w)
	packed := tar.NewWriter(compressed)
	if err := packed.AddFS(os.DirFS(dir)); err != nil {
		return err
	}
	if err := packed.Close(); err != nil {
		return err
	}
	return compressed.Close()
}
