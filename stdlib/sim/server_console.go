package sim

// WriteConsole adds text to the console log of a server, as its guest would. A
// rebuild starts a new log, and none is saved.
func (c *Cloud) WriteConsole(id, text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range c.regions {
		if s := r.servers.get(id); s != nil {
			s.console += text
		}
	}
}

func showConsole(s *server) (reply, *problem) {
	if s.Launched.IsZero() {
		return reply{}, conflict("Instance %s is not ready", s.ID)
	}
	return ok(object{"output": s.console})
}
