//go:build cloud

package main

import "testing"

func TestMachineOnRealCloud(t *testing.T) { machineContract(onRealCloud(t).project) }
