package fake

import "slices"

// jobDelay is how many requests see a job unfinished. Counting requests rather than time makes
// a client meet the pending states however fast or slow the machine is.
const jobDelay = 2

type job struct {
	project string
	wait    int
	run     func()
}

func (c *Cloud) later(project string, run func()) {
	c.jobs = append(c.jobs, &job{project: project, wait: jobDelay, run: run})
}

func (c *Cloud) work() {
	c.jobs = slices.DeleteFunc(c.jobs, func(j *job) bool {
		if j.wait--; j.wait >= 0 || c.orders["hold"+j.project] {
			return false
		}
		j.run()
		return true
	})
}
