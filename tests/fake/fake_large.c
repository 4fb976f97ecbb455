// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * fake-large mapped|heap MEGABYTES
 *
 * Fills that much memory, in large pieces or small ones, and reserves as much that it never
 * touches. Then it makes a QP on mlx5_0, and waits for its input to end.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "endpoint.h"

int main(int argc, char **argv)
{
	size_t size, piece;
	struct endpoint ep;

	if (argc != 3)
		errx(2, "usage: fake-large mapped|heap MEGABYTES");
	size = (size_t)atoi(argv[2]) << 20;
	piece = strcmp(argv[1], "heap") ? 256 << 20 : 64 << 10;
	for (size_t done = 0; done < size; done += piece)
		explicit_bzero(endpoint_must(malloc(piece), "malloc"), piece);
	if (mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
		 -1, 0) == MAP_FAILED)
		err(1, "mmap");
	endpoint_open(&ep, ibv_open_device(endpoint_find_device("mlx5_0")),
		      &(struct endpoint_options){ .depth = 16 });
	printf("ready %d\n", getpid());
	fflush(stdout);
	while (getchar() != EOF)
		;
	return 0;
}
