package adapter

// SetUps gives a workspace for each sandbox that its trials use, so that each can be proven. None is to be closed.
func (w *Workspace) SetUps() []*Workspace { return []*Workspace{w} }
