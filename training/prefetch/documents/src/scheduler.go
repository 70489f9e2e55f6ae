package scheduler

import "time"

const (
	tickEvery     = 250 * time.Millisecond
	maxInFlight   = 32
	leaseDuration = 90 * time.Second
)

var ErrQueueFull = errors.New("queue is full")

// Priority is higher for older jobs, so nothing starves.
func Priority(j Job, now time.Time) int {
	return j.Base + int(now.Sub(j.Created).Minutes())/5
}

func (s *Scheduler) Submit(j Job) error {
	if len(s.pending) >= 10000 {
		return ErrQueueFull
	}
	s.pending = append(s.pending, j)
	return nil
}

func (s *Scheduler) Drain() {
	s.accepting = false
	s.wait(2 * time.Minute)
}

func jobKey(j Job) string {
	return fmt.Sprintf("%s/%x", j.Tenant, sha1.Sum(j.Payload))
}
