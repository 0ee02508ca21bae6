// Compiled and deoptimised code, the faults that HotSpot relies on, threads, collection, a child.
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;

public class Machine {
  record Tree(Tree left, Tree right) {
    static Tree of(int depth) {
      return depth == 0 ? new Tree(null, null) : new Tree(of(depth - 1), of(depth - 1));
    }

    int size() {
      return left == null ? 1 : 1 + left.size() + right.size();
    }
  }

  static long repeat(LongUnaryOperator step) {
    long value = 1;
    for (int i = 0; i < 5_000_000; i++) value = step.applyAsLong(value);
    return value;
  }

  static int lengthPer(String text, int parts) {
    return text.length() / parts;
  }

  // Compiled code leaves the check for null to SIGSEGV.
  static long faults() {
    long sum = 0;
    for (int i = 1; i < 2_000_000; i++) {
      try {
        sum += lengthPer(i % 100_003 == 0 ? null : "text", i % 50_021);
      } catch (NullPointerException | ArithmeticException expected) {
        sum += 1000;
      }
    }
    return sum;
  }

  static String overflow() {
    try {
      return "size " + Tree.of(-1).size();
    } catch (StackOverflowError expected) {
      return "stack overflow";
    }
  }

  static Object shareMap() throws InterruptedException {
    var sizes = new ConcurrentHashMap<Integer, Integer>();
    var threads = new Thread[8];
    for (int i = 0; i < threads.length; i++) {
      threads[i] = new Thread(() -> {
        for (int k = 0; k < 60; k++) sizes.merge(k % 4, Tree.of(12).size(), Integer::sum);
      });
      threads[i].start();
    }
    System.gc();
    for (Thread thread : threads) thread.join();
    return sizes;
  }

  public static void main(String[] arguments) throws Exception {
    System.out.println(repeat(x -> x * 31 + 7) ^ repeat(x -> x ^ x << 13 ^ x >>> 7));
    System.out.println(repeat(x -> x + Long.bitCount(x)));
    System.out.println(faults() + " " + overflow() + " " + shareMap());
    System.out.println(LongStream.range(0, 3_000_000).parallel().map(x -> x * x % 7).sum());
    System.out.flush();
    System.out.println(new ProcessBuilder("echo", "child").inheritIO().start().waitFor());
  }
}
