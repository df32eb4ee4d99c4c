package process

// Spare keeps the processes of all commands so far from [Supervisor.Halt].
func (s *Supervisor) Spare() { s.spared = familyOf(0) }

// Halt kills every process that is not spared.
func (s *Supervisor) Halt() {
	killAll(func(pid int) bool { return s.spared == 0 || familyOf(pid) < s.spared })
}
