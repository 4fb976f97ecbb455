// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * soft-devx host|gpu|refused|timed
 *
 * Makes a CQ, a QP that is its own peer and a key through DEVX, on the software mlx5.
 *   host     It waits for its input to end.
 *   gpu      The same, but the rings have addresses that cannot be read, as a GPU's do.
 *   refused  It skips a state of the QP, and fails.
 *   timed    It prints the nanoseconds of each call, as JSON.
 */
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include <infiniband/mlx5dv.h>

#define MEMORY_SIZE 65536
#define TRIES 2000

enum opcode {
	CREATE_MKEY = 0x200,
	CREATE_CQ = 0x400,
	CREATE_QP = 0x500,
	RST2INIT_QP = 0x502,
	INIT2RTR_QP = 0x503
};

enum call {
	MAKE_CQ,
	MAKE_QP,
	MODIFY_QP,
	MAKE_KEY,
	DESTROY,
	CALLS
};

static struct ibv_context *context;
static uint8_t in[512], out[16];
static int64_t fastest[CALLS];

static int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static void took(enum call call, int64_t begun)
{
	int64_t time = now() - begun;

	if (!fastest[call] || time < fastest[call])
		fastest[call] = time;
}

static void put(int at, int width, uint64_t value)
{
	for (int bit = at + width; bit-- > at; value /= 2)
		in[bit / 8] |= value % 2 << (7 - bit % 8);
}

static void begin(enum opcode opcode)
{
	memset(in, 0, sizeof(in));
	put(0, 16, opcode);
}

static struct mlx5dv_devx_obj *create(enum call call, uint32_t *number)
{
	int64_t begun = now();
	struct mlx5dv_devx_obj *made =
		mlx5dv_devx_obj_create(context, in, sizeof(in), out, sizeof(out));

	took(call, begun);
	if (!made)
		err(1, "mlx5dv_devx_obj_create");
	*number = out[9] << 16 | out[10] << 8 | out[11];
	return made;
}

static void modify(struct mlx5dv_devx_obj *qp, uint32_t number, enum opcode opcode)
{
	int64_t begun;

	begin(opcode);
	put(0x48, 24, number);
	put(0xc0 + 0xa8, 24, number);
	put(0x180 + 0x30, 16, 1);
	put(0x180 + 0x128, 8, 1);
	begun = now();
	if (mlx5dv_devx_obj_modify(qp, in, sizeof(in), out, sizeof(out)))
		errx(1, "mlx5dv_devx_obj_modify failed");
	took(MODIFY_QP, begun);
}

static void make_all(uint32_t umem, bool skips_init, struct mlx5dv_devx_obj **made)
{
	uint32_t cq, qp, key;

	begin(CREATE_CQ);
	put(0x80 + 0x63, 5, 4);
	put(0x2c0, 32, umem);
	put(0x80 + 0x20, 32, umem);
	put(0x80 + 0x1c0, 64, 8192);
	made[0] = create(MAKE_CQ, &cq);

	begin(CREATE_QP);
	put(0xc0 + 0x51, 4, 4);
	put(0xc0 + 0x3e8, 24, cq);
	put(0xc0 + 0x565, 3, 3);
	put(0x840, 32, umem);
	put(0x800, 64, 4096);
	put(0xc0 + 0x720, 32, umem);
	put(0xc0 + 0x500, 64, 8192 + 64);
	made[1] = create(MAKE_QP, &qp);
	if (!skips_init)
		modify(made[1], qp, RST2INIT_QP);
	modify(made[1], qp, INIT2RTR_QP);

	begin(CREATE_MKEY);
	put(0x80 + 0x12, 1, 1);
	put(0x80 + 0x38, 8, 0x42);
	put(0x80 + 0x80, 64, 0x10000);
	put(0x80 + 0xc0, 64, 12345);
	made[2] = create(MAKE_KEY, &key);
}

static void time_calls(uint32_t umem)
{
	struct mlx5dv_devx_obj *made[3];

	for (int i = 0; i < TRIES; i++) {
		make_all(umem, false, made);
		for (int j = 3; j--;) {
			int64_t begun = now();

			mlx5dv_devx_obj_destroy(made[j]);
			if (j == 1)
				took(DESTROY, begun);
		}
	}
	printf("{\"create CQ\": %d, \"create QP\": %d, \"modify QP\": %d, \"create key\": %d, \"destroy QP\": %d}\n",
	       (int)fastest[MAKE_CQ], (int)fastest[MAKE_QP], (int)fastest[MODIFY_QP],
	       (int)fastest[MAKE_KEY], (int)fastest[DESTROY]);
}

int main(int argc, char **argv)
{
	const char *mode = argc == 2 ? argv[1] : "";
	struct ibv_device **devices = ibv_get_device_list(NULL);
	void *memory =
		mmap(NULL, MEMORY_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct mlx5dv_context_attr attr = { .flags = MLX5DV_CONTEXT_FLAGS_DEVX };
	struct mlx5dv_devx_obj *made[3];
	struct mlx5dv_devx_umem *umem;

	context = devices && devices[0] ? mlx5dv_open_device(devices[0], &attr) : NULL;
	umem = context ?
		       mlx5dv_devx_umem_reg(context, memory, MEMORY_SIZE, IBV_ACCESS_LOCAL_WRITE) :
		       NULL;
	if (!umem)
		err(2, "no DEVX");
	if (!strcmp(mode, "timed")) {
		time_calls(umem->umem_id);
		return 0;
	}
	make_all(umem->umem_id, !strcmp(mode, "refused"), made);
	if (!strcmp(mode, "gpu"))
		mprotect(memory, MEMORY_SIZE, PROT_NONE);
	puts("ready");
	fflush(stdout);
	while (getchar() != EOF)
		;
	return 0;
}
