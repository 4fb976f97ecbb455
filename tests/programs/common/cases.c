// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "cases.h"

/* LTTng's clock and the date differ a little. */
#define MARGIN_US 20000

static void mark(void)
{
	struct timespec now;

	usleep(MARGIN_US);
	clock_gettime(CLOCK_REALTIME, &now);
	printf("mark %ld.%09ld\n", (long)now.tv_sec, now.tv_nsec);
	fflush(stdout);
	usleep(MARGIN_US);
}

const struct named_case *find_case(const struct named_case *cases, const char *name)
{
	for (; name && cases->name; cases++)
		if (!strcmp(cases->name, name))
			return cases;
	errx(2, "there is no case %s", name ?: "without a name");
}

int run_cases(char **words, bool marks, int (*run)(char **words))
{
	bool several = false, more = true;
	int status = 0;

	while (more) {
		char **end = words;

		while (*end && strcmp(*end, ",") != 0)
			end++;
		more = *end;
		several |= more;
		*end = NULL;
		if (marks && several)
			mark();
		status |= run(words);
		words = end + 1;
	}
	if (marks && several)
		mark();
	return status;
}
