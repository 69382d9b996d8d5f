package sweep

import (
	"fmt"
	"time"
)

// SettingError is a problem that the user fixes by giving a setting.
type SettingError struct {
	// Err says what is wrong, without spelling the setting.
	Err error
	// Setting is the snake_case name in the cloud's provider block.
	Setting string
	// Env is the environment variable that does the same, if any.
	Env string
}

func (e *SettingError) Error() string { return e.Err.Error() }
func (e *SettingError) Unwrap() error { return e.Err }

// WrongClusterError means that the Kubernetes credentials are not provably this cluster's.
type WrongClusterError struct {
	// Evidence is a clause such as "node n1 is instance i-1, which is not in vpc-1".
	Evidence string
}

func (e *WrongClusterError) Error() string {
	return "the Kubernetes cluster is not provably this one: " + e.Evidence
}

// LiveClusterError means that the sweep refused to write under a running cluster.
type LiveClusterError struct {
	Cluster string
	Signs   []Sign
	Waited  time.Duration
}

func (e *LiveClusterError) Error() string {
	return fmt.Sprintf("cluster %q is still running", e.Cluster)
}

// HaltError means that the plan forbids all writes.
type HaltError struct {
	Reason string
}

func (e *HaltError) Error() string { return e.Reason }

// IncompleteError means that something of the cluster's still stands. The report's Failed
// list names each survivor.
type IncompleteError struct {
	Survivors int
}

func (e *IncompleteError) Error() string {
	return Count(e.Survivors, "leftover") + " could not be removed"
}
