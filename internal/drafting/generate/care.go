package generate

// careTasks makes the everyday tasks.
func (g *generator) careTasks() []task {
	return nil
}
