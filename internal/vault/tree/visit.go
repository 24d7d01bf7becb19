package tree

import (
	"bytes"
	"io"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// Visit reads those regular files, several at a time, and passes over any of more than MaxText bytes.
// The data is valid only until visit returns. Names in path order are read the fastest.
func (t Tree) Visit(names []string, visit func(name string, data []byte)) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for batch := range slices.Chunk(names, batchSize) {
		group.Go(func() error { return t.visitBatch(batch, visit) })
	}
	return group.Wait()
}

func (t Tree) visitBatch(names []string, visit func(name string, data []byte)) error {
	var folder opener
	defer folder.close()
	var data bytes.Buffer
	for _, name := range names {
		file, err := t[name].stream(&folder)
		if err != nil {
			return err
		}
		data.Reset()
		_, err = data.ReadFrom(io.LimitReader(file, MaxText+1))
		_ = file.Close()
		if err != nil {
			return err
		}
		if data.Len() <= MaxText {
			visit(name, data.Bytes())
		}
	}
	return nil
}
