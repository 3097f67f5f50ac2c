package sim

import (
	"cmp"
	"time"
)

// The tasks that a Config does not see under their own names.
const (
	softDelete  Task = "soft delete"
	revert      Task = "revert"
	autoConfirm Task = "confirm"
	// release and forget follow a delete: first the ports go, and at last the row.
	release Task = "release"
	forget  Task = "forget"
)

// deletedListedFor is how long changes-since reports a deleted server.
const deletedListedFor = 30 * 24 * time.Hour

// begin starts a task, in place of the one in hand, with the time and the outcome that the Config gives it.
func (r *region) begin(s *server, task Task) {
	like, takes := task, r.config.BuildTime
	switch task {
	case Delete, softDelete:
		like, takes = Delete, r.config.DeleteTime
	case Resize, revert:
		like, takes = Resize, r.config.ResizeTime
	}
	if r.config.TaskTime != nil {
		takes = r.config.TaskTime(like, r.describe(s))
	}
	s.Failure = ""
	if r.config.Fail != nil && task != revert {
		s.Failure = r.config.Fail(like, r.describe(s))
	}
	r.plan(s, task, takes)
}

func (r *region) plan(s *server, task Task, takes time.Duration) {
	s.Task, s.Due = task, r.now.Add(takes)
	r.saveServer(s)
	r.awaitTask(s)
}

func (r *region) awaitTask(s *server) {
	task, due := s.Task, s.Due
	r.schedule(due, func() {
		if s.Task == task && s.Due.Equal(due) {
			r.finish(s)
		}
	})
}

// resume picks up a server that an earlier process saved.
func (r *region) resume(s *server) {
	if s.Status != statusDeleted {
		r.charge(s, 1)
	}
	if s.Task != "" {
		r.awaitTask(s)
	}
	for _, n := range s.NICs {
		if !n.DetachDue.IsZero() {
			r.awaitDetach(s, n)
		}
	}
	if !s.AutomationDue.IsZero() {
		r.awaitAutomation(s)
	}
}

func (r *region) finish(s *server) {
	task, failure := s.Task, s.Failure
	s.Task, s.Failure = "", ""
	r.saveServer(s)
	if failure != "" {
		r.fail(s, task, failure)
		return
	}
	switch task {
	case Build, Rebuild:
		r.launch(s)
	case Resize:
		s.Status = statusVerify
		r.swapFlavor(s)
		if wait := cmp.Or(r.config.AutoConfirm, byDialect(r.Cloud, 0, 24*time.Hour)); wait > 0 {
			r.plan(s, autoConfirm, wait)
		}
	case revert:
		s.Status = s.Resting
		r.swapFlavor(s)
	case autoConfirm:
		s.Status = s.Resting
	case softDelete:
		s.Status = statusSoftDeleted
	case Delete:
		s.Status, s.userData = statusDeleted, nil
		r.charge(s, -1)
		r.releaseVolumes(s)
		r.plan(s, release, r.config.PortLinger)
	case release:
		r.unplugAll(s)
		r.plan(s, forget, deletedListedFor)
	case forget:
		r.servers.remove(s.ID)
	}
}

func (r *region) fail(s *server, task Task, fault string) {
	if task == Resize {
		s.Status = s.Resting
		return
	}
	s.Status, s.Fault = statusError, fault
	if task == Build {
		r.unplugAll(s)
	}
}

func (r *region) launch(s *server) {
	first := s.Launched.IsZero()
	s.Status, s.Fault, s.Launched = cmp.Or(s.Resting, statusActive), "", r.now
	if first && r.rackspace {
		r.startAutomation(s)
	}
}

func (r *region) swapFlavor(s *server) {
	r.charge(s, -1)
	s.Flavor, s.OtherFlavor = s.OtherFlavor, s.Flavor
	r.charge(s, 1)
}

// taskState is OS-EXT-STS:task_state, or "" for none.
func (s *server) taskState() string {
	switch s.Task {
	case Build:
		return "spawning"
	case Rebuild:
		return "rebuilding"
	case Resize:
		return "resize_migrating"
	case revert:
		return "resize_reverting"
	case Delete:
		return "deleting"
	case softDelete:
		return "soft-deleting"
	}
	return ""
}

// vmState is OS-EXT-STS:vm_state.
func (s *server) vmState() string {
	switch s.Status {
	case statusBuild:
		return "building"
	case statusError:
		return "error"
	case statusShutoff:
		return "stopped"
	case statusVerify, statusRevert:
		return "resized"
	case statusSoftDeleted:
		return "soft-delete"
	case statusDeleted:
		return "deleted"
	}
	return "active"
}
