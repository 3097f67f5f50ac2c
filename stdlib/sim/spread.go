package sim

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"time"
)

// Spread gives each server a time between Least and Most that hangs only on Seed
// and the server's name, so that every client meets the same cloud.
type Spread struct {
	Least, Most time.Duration
	Seed        uint64
}

// Of returns the time of the server with that name.
func (s Spread) Of(name string) time.Duration {
	if s.Most <= s.Least {
		return s.Least
	}
	digest := sha256.Sum256(fmt.Append(nil, s.Seed, " ", name))
	return s.Least + time.Duration(binary.BigEndian.Uint64(digest[:])%uint64(s.Most-s.Least))
}

// BuildTimes is a Config.TaskTime under which only builds and rebuilds take time.
func (s Spread) BuildTimes(task Task, server Server) time.Duration {
	if task != Build && task != Rebuild {
		return 0
	}
	return s.Of(server.Name)
}
