package stream

import (
	"slices"

	"github.com/vaultgate/migrate/schemas"
)

// CarriedOver is the gap for an imported result whose call lies in an earlier log.
const CarriedOver = "the log has the result of a call that it does not show, so earlier steps are missing"

// Calls pairs tool calls with their results. A step is emitted when it ends,
// so only the running calls are held in memory.
type Calls struct {
	Emit    func(schemas.Step)
	running []call
}

type call struct {
	id   string
	step *schemas.Step
}

// Start holds a call until it is finished.
func (c *Calls) Start(id string, step schemas.Step) {
	c.running = append(c.running, call{id: id, step: &step})
}

// Running returns the step to fill in, or nil if no call with that id is running.
func (c *Calls) Running(id string) *schemas.Step {
	if i := c.index(id); i >= 0 {
		return c.running[i].step
	}
	return nil
}

// Finish emits the running call with that id, if there is one.
func (c *Calls) Finish(id string) {
	if i := c.index(id); i >= 0 {
		c.Emit(*c.running[i].step)
		c.running = slices.Delete(c.running, i, i+1)
	}
}

// Flush emits the calls that never finished, oldest first.
func (c *Calls) Flush() {
	for _, call := range c.running {
		c.Emit(*call.step)
	}
	c.running = nil
}

func (c *Calls) index(id string) int {
	return slices.IndexFunc(c.running, func(call call) bool { return call.id == id })
}
