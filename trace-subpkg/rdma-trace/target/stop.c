// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "stop.h"

#ifdef CAN_STOP_THREADS
#include <errno.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

/* Error numbers inside the kernel. Make the call again, unless a signal handler runs first. */
#define ERESTARTNOHAND 514
/* Continue a sleep through restart_syscall(). */
#define ERESTART_RESTARTBLOCK 516

static void restart_if(struct stop *stop, long error)
{
	struct user_regs_struct *registers = &stop->registers;

	/* An interrupted close() has closed the descriptor, so it must not run again. */
	if ((long)registers->orig_rax < 0 || registers->orig_rax == SYS_close ||
	    (long)registers->rax != -error)
		return;
	registers->rax = -ERESTARTNOHAND;
	ptrace(PTRACE_SETREGS, stop->thread, NULL, registers);
}

static bool await_stop(struct stop *stop)
{
	siginfo_t about;

	/* With WNOWAIT the kernel still delivers the thread's signal if we are killed. */
	if (waitid(P_PID, stop->thread, &about, WSTOPPED | WEXITED | WNOWAIT | __WALL))
		return false;
	if (about.si_code == CLD_TRAPPED &&
	    !ptrace(PTRACE_GETREGS, stop->thread, NULL, &stop->registers)) {
		stop->signal = about.si_status >> 8 == PTRACE_EVENT_STOP ? 0 : about.si_status;
		return true;
	}
	/* Its parent hears of its end only after we have. */
	waitpid(stop->thread, NULL, __WALL);
	return false;
}

bool stop_begin(struct stop *stop, pid_t thread)
{
	sigset_t all;

	stop->thread = thread;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &stop->mask);
	if (ptrace(PTRACE_SEIZE, thread, NULL, NULL) ||
	    ptrace(PTRACE_INTERRUPT, thread, NULL, NULL) || !await_stop(stop)) {
		sigprocmask(SIG_SETMASK, &stop->mask, NULL);
		return false;
	}
	/* Most calls restart by themselves, but not epoll_wait() and a few more. */
	restart_if(stop, EINTR);
	return true;
}

void stop_end(struct stop *stop, bool may_resume)
{
	if (!may_resume)
		restart_if(stop, ERESTART_RESTARTBLOCK);
	if (ptrace(PTRACE_DETACH, stop->thread, NULL, (long)stop->signal))
		waitpid(stop->thread, NULL, __WALL);
	sigprocmask(SIG_SETMASK, &stop->mask, NULL);
}
#endif
