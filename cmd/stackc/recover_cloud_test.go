//go:build cloud

package main

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestRecoverOnRealCloud(t *testing.T) {
	r := onRealCloud(t)
	before := r.inventory()
	r.loseAndRecover(r.stack)
	if diff := cmp.Diff(before, r.inventory()); diff != "" {
		t.Errorf("after destroy (-before +after):\n%s", diff)
	}
}
