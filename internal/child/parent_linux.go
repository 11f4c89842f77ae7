package child

import "syscall"

// dieWithParent covers the case in which we are killed and can't clean up.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
