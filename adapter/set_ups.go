package adapter

import "path/filepath"

// makeRoomForSockets moves the workspace to another folder if the path of its own is too long for an enclosed CLI.
func (w *Workspace) makeRoomForSockets() error {
	temp := filepath.Dir(w.dir)
	if !w.enclosesSome || w.withRoomForSockets(temp) == temp {
		return nil
	}
	if err := w.Close(); err != nil {
		return err
	}
	if err := w.claimFolder(); err != nil {
		return err
	}
	return w.prepare()
}

// SetUps gives a workspace for each sandbox that its trials use, so that each can be proven. None is to be closed.
func (w *Workspace) SetUps() []*Workspace {
	if !w.enclosesSome {
		return []*Workspace{w}
	}
	enclosing := w.Twin(w.Endpoint, w.Timeout)
	enclosing.EnclosesAll = true
	return []*Workspace{w, enclosing}
}
