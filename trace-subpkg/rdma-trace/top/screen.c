// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The live view. Only the rows on screen are turned into text. */
#include <curses.h>
#include <poll.h>
#include <unistd.h>

#include "output.h"

#define HEADER_LINES 3
#define SIDEWAYS_STEP 20

struct screen {
	struct top_options *options;
	struct sample *sample;
	int top, left;
};

static void put_line(int y, char *text, int left, attr_t look)
{
	long length = g_utf8_strlen(text, -1);
	const char *from = g_utf8_offset_to_pointer(text, MIN(left, length));
	const char *to = g_utf8_offset_to_pointer(text, MIN(left + COLS, length));

	attrset(look);
	mvhline(y, 0, ' ' | look, COLS);
	mvaddnstr(y, 0, from, (int)(to - from));
	g_free(text);
}

static int page(void)
{
	return MAX(LINES - HEADER_LINES, 1);
}

static void draw(struct screen *screen)
{
	const struct top_options *options = screen->options;
	g_autoptr(GPtrArray) rows = table_rows(screen->sample, options->view, options->order);
	int count = (int)rows->len, i;

	screen->top = MAX(MIN(screen->top, count - page()), 0);
	erase();
	put_line(0, table_summary(screen->sample), 0, A_BOLD);
	put_line(1,
		 g_strdup_printf(
			 "q quit  v view  s sort (%s)  r reverse  arrows scroll (%d-%d of %d)",
			 sort_keys[options->order.key], MIN(screen->top + 1, count),
			 MIN(screen->top + page(), count), count),
		 0, A_NORMAL);
	put_line(2, table_heading(options->view), screen->left, A_REVERSE);
	if (!screen->sample->queues->len)
		put_line(HEADER_LINES, g_strdup(NO_COUNTERS), 0, A_NORMAL);
	for (i = 0; i < page() && screen->top + i < count; i++) {
		const struct queue *row = rows->pdata[screen->top + i];

		put_line(HEADER_LINES + i, table_line(options->view, row), screen->left,
			 row->stalled_seconds > 0 || row->error_count ? A_BOLD : A_NORMAL);
	}
	refresh();
}

static void obey(struct screen *screen, int key)
{
	struct top_options *options = screen->options;

	switch (key) {
	case 'v':
		options->view = (options->view + 1) % (VIEW_PROCESSES + 1);
		screen->top = screen->left = 0;
		break;
	case 's':
		options->order.key = sort_keys[options->order.key + 1] ? options->order.key + 1 : 0;
		break;
	case 'r':
		options->order.reverse = !options->order.reverse;
		break;
	case KEY_UP:
	case KEY_DOWN:
		screen->top += key == KEY_UP ? -1 : 1;
		break;
	case KEY_PPAGE:
	case KEY_NPAGE:
		screen->top += key == KEY_PPAGE ? -page() : page();
		break;
	case KEY_HOME:
	case KEY_END:
		screen->top = key == KEY_HOME ? 0 : (int)screen->sample->queues->len;
		break;
	case KEY_LEFT:
	case KEY_RIGHT:
		screen->left += key == KEY_LEFT ? -SIDEWAYS_STEP : SIDEWAYS_STEP;
		screen->left = CLAMP(screen->left, 0, 6 * SIDEWAYS_STEP);
		break;
	default:
		break;
	}
}

/* getch() would then fail at once, for ever. */
static bool terminal_is_gone(void)
{
	struct pollfd input = { .fd = STDIN_FILENO };

	return poll(&input, 1, 0) > 0;
}

bool show_on_screen(struct top_options *options, GError **error)
{
	struct screen screen = { options, sample_take(NULL, options->pid, error) };
	SCREEN *terminal = screen.sample ? newterm(NULL, stdout, stdin) : NULL;
	int key = ERR;

	if (!terminal) {
		if (screen.sample)
			g_set_error(
				error, G_FILE_ERROR, G_FILE_ERROR_FAILED,
				"cannot draw on a terminal of type '%s'. Set TERM, or pass --once.",
				g_getenv("TERM") ?: "");
		sample_free(screen.sample);
		return false;
	}
	cbreak();
	noecho();
	keypad(stdscr, TRUE);
	curs_set(0);

	while (screen.sample && key != 'q' && !terminal_is_gone()) {
		int64_t due =
			screen.sample->taken_us + (int64_t)(options->interval * G_USEC_PER_SEC);

		draw(&screen);
		timeout((int)MAX((due - g_get_monotonic_time() + 999) / 1000, 0));
		key = getch();
		if (key >= 'A' && key <= 'Z')
			key += 'a' - 'A';
		obey(&screen, key);
		if (g_get_monotonic_time() >= due)
			screen.sample = sample_take(screen.sample, options->pid, error);
	}
	endwin();
	delscreen(terminal);
	sample_free(screen.sample);
	return !*error;
}
