// Package corpus tests the Heat front end and port against real Heat.
//
// The ordinary tests read public templates, and Heat's stored answers for them,
// from the shared folder. With the build tag oracle, generated calls of the
// intrinsic functions are also put to Heat itself.
package corpus
