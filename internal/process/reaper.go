package process

import (
	"cmp"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"sync"
)

// ReaperName is the name under which this program is started again, to call [Reap].
//
// A program that is killed cannot end its children, and they would go on spending. So a second process is
// told of each through a pipe, which the system closes however the first one ends.
const ReaperName = "agent-reaper"

// target is something for the reaper to end: a process group, or the processes in a territory.
type target struct {
	Group     int
	Territory string
}

// order tells the reaper of a target, or that the target has ended.
type order struct {
	Target target
	Ended  bool
}

// Reap reads orders until the sender is gone, and then ends whatever is still running.
func Reap(orders io.Reader) {
	// On Linux this keeps `pkill migrate` from ending the reaper too.
	_ = os.WriteFile("/proc/self/comm", []byte(ReaperName), 0)
	running := map[target]bool{}
	decoder := gob.NewDecoder(orders)
	for {
		var next order
		if decoder.Decode(&next) != nil {
			break
		}
		if next.Ended {
			delete(running, next.Target)
		} else {
			running[next.Target] = true
		}
	}
	// Groups come first, since ending a territory's processes would part the others from their parents.
	byGroup := func(a, b target) int { return cmp.Compare(b.Group, a.Group) }
	for _, left := range slices.SortedFunc(maps.Keys(running), byGroup) {
		left.kill()
	}
}

func (t target) kill() {
	if t.Group == 0 {
		KillWithin(t.Territory)
		return
	}
	// The descendants are noted first, while their parents still show whose they are.
	descendants := newLineage(t.Group)
	descendants.update(listProcesses())
	killGroup(t.Group)
	leftovers{lineage: descendants}.kill()
}

// reaper is our end of the pipe. The process is started when it is first needed.
type reaper struct {
	mutex  sync.Mutex
	pipe   io.WriteCloser
	orders *gob.Encoder
}

type reaperKey struct{}

// WithReaper makes every program that is [Run] under the returned context end when this process does.
// This program's main must call [Reap] when it is started as [ReaperName].
func WithReaper(ctx context.Context) (_ context.Context, dismiss func()) {
	r := &reaper{}
	return context.WithValue(ctx, reaperKey{}, r), r.dismiss
}

// watch tells the context's reaper, if it has one, of a target. It is the reaper's to end until unwatch is called.
func watch(ctx context.Context, t target) (unwatch func(), err error) {
	r, present := ctx.Value(reaperKey{}).(*reaper)
	if !present || t == (target{}) {
		return func() {}, nil
	}
	if err := r.send(order{Target: t}); err != nil {
		return nil, fmt.Errorf("the process that ends agents if migrate is killed is not running: %w", err)
	}
	return func() { _ = r.send(order{Target: t, Ended: true}) }, nil
}

func (r *reaper) send(o order) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.pipe == nil {
		if err := r.start(); err != nil {
			return err
		}
	}
	return r.orders.Encode(o)
}

func (r *reaper) start() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := &exec.Cmd{Path: self, Args: []string{ReaperName}, Env: []string{}, Dir: "/"}
	detach(cmd) // Or a signal to our process group would end it too.
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	r.pipe = pipe
	r.orders = gob.NewEncoder(pipe)
	return cmd.Process.Release()
}

func (r *reaper) dismiss() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.pipe != nil {
		_ = r.pipe.Close()
	}
}
