package watch

import "time"

const (
	minStep = 100 * time.Millisecond
	maxStep = 15 * time.Second
	// maxRest bounds the rest that a slow answer earns the cloud.
	maxRest = 3 * time.Second
)

// step returns how long to leave alone something that has been going for age,
// when the quickest of its kind so far was still going at expected (0 if none
// has ended). The step is a share of the age, so the time lost by noticing late
// is a share of the wait, and the number of polls grows with its logarithm.
func step(age, expected time.Duration) time.Duration {
	share := age / 6
	if expected > 0 && age >= expected && age < 2*expected {
		share = age / 20 // it is due at any moment
	}
	wait := max(min(share, time.Second), age/40)
	if age < expected {
		// Halving the distance still notices a failure, or a quicker build.
		wait = max(wait, (expected-age)/2)
	}
	return min(max(wait, minStep), maxStep)
}

// rest returns how long to stay away after a poll that took latency. On a cloud
// that is short of CPU, time spent answering polls is taken from the builds.
func rest(latency time.Duration) time.Duration {
	return min(max(2*latency, minStep/2), maxRest)
}
