package schedule

// Run is the former name of Job.
//
// Deprecated: Use Job.
type Run = Job
