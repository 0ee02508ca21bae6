# shellcheck shell=bash
packages=(python3)
counted='python3'

run() {
  /usr/bin/python3 -B "$SOURCE_DIR/bench/workloads/words.py" /usr/share/common-licenses/GPL-3
  /usr/bin/python3 -B - <<'END'
import asyncio, hashlib, multiprocessing, sqlite3, zlib

async def square(number):
    await asyncio.sleep(0.001)
    return number * number

async def squares():
    return sum(await asyncio.gather(*map(square, range(2000))))

print(asyncio.run(squares()))
with multiprocessing.get_context("fork").Pool(3) as pool:
    print(pool.map(sum, [range(n * 100000) for n in range(12)]))
print(hashlib.sha512(zlib.compress(str(list(range(100000))).encode())).hexdigest())
print(sqlite3.connect(":memory:").execute("select 6 * 7").fetchall())
END
}
