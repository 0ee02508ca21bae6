// A Qt Test benchmark whose second row does ten times the work of its first.
#include <QtTest>

class Sums : public QObject {
  Q_OBJECT

private slots:
  void add_data() {
    QTest::addColumn<int>("rounds");
    QTest::newRow("short") << 100000;
    QTest::newRow("long") << 1000000;
  }

  void add() {
    QFETCH(int, rounds);
    QBENCHMARK {
      long left = rounds;
      asm volatile("1: dec %0; jnz 1b" : "+r"(left));
    }
  }
};

QTEST_GUILESS_MAIN(Sums)
#include "benchmark.moc"
