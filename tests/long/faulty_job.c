// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* An MPI job with one bad rank: faulty_job neighbours|collectives FAULT RANK. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <mpi.h>

#define STEPS 24
#define NUMBERS 2048
#define HANG_SECONDS 4

static double mine[NUMBERS], theirs[NUMBERS];

static void announce_hang(int number)
{
	static const char text[] = "the job has hung\n";

	if (write(STDOUT_FILENO, text, strlen(text)) < 0)
		_exit(1);
}

static void go_wrong(const char *fault)
{
	if (!strcmp(fault, "kill"))
		raise(SIGKILL);
	if (!strcmp(fault, "exit"))
		_exit(3);
	if (!strcmp(fault, "stop"))
		raise(SIGSTOP);
	while (!strcmp(fault, "spin"))
		;
}

static void exchange(const char *pattern, int rank, int size)
{
	MPI_Request requests[2];

	if (!strcmp(pattern, "collectives")) {
		MPI_Allreduce(mine, theirs, NUMBERS, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
		MPI_Bcast(mine, 16, MPI_DOUBLE, 0, MPI_COMM_WORLD);
		return;
	}
	MPI_Irecv(theirs, NUMBERS, MPI_DOUBLE, (rank + 1) % size, 0, MPI_COMM_WORLD, &requests[0]);
	MPI_Isend(mine, NUMBERS, MPI_DOUBLE, (rank + size - 1) % size, 0, MPI_COMM_WORLD,
		  &requests[1]);
	MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

int main(int argc, char **argv)
{
	const char *fault;
	int rank, size;

	if (argc != 4)
		return 2;
	MPI_Init(NULL, NULL);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	fault = rank == strtol(argv[3], NULL, 10) ? argv[2] : "none";
	signal(SIGALRM, announce_hang);
	for (int step = 0; step < STEPS; step++) {
		if (step == STEPS / 2) {
			alarm(rank ? 0 : HANG_SECONDS);
			go_wrong(fault);
		}
		if (!strcmp(fault, "slow") || !strcmp(argv[2], "balanced"))
			usleep(300000);
		exchange(argv[1], rank, size);
	}
	return MPI_Finalize();
}
