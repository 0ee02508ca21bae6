// Draws widgets, takes a click, and hears from a thread, a timer and a child process.
#include <QApplication>
#include <QCryptographicHash>
#include <QProcess>
#include <QPushButton>
#include <QTextEdit>
#include <QThread>
#include <QTimer>
#include <QVBoxLayout>

#include <cstdio>
#include <memory>

static void print_digest(const QImage &image) {
  QByteArray pixels(reinterpret_cast<const char *>(image.bits()), int(image.sizeInBytes()));
  std::puts(QCryptographicHash::hash(pixels, QCryptographicHash::Sha256).toHex().constData());
}

int main(int argc, char **argv) {
  QApplication application(argc, argv);
  QApplication::setCursorFlashTime(0);
  QWidget window;
  QVBoxLayout layout(&window);
  QTextEdit text;
  QPushButton button("Add a line");
  layout.addWidget(&text);
  layout.addWidget(&button);
  window.show();
  QObject::connect(&button, &QPushButton::clicked, [&] {
    text.append("Some <b>rich</b> <i>text</i>");
    print_digest(window.grab().toImage().scaled(900, 700, {}, Qt::SmoothTransformation));
  });

  QProcess child;
  std::unique_ptr<QThread> thread(QThread::create([&] {
    for (int i = 0; i < 20; i++)
      QMetaObject::invokeMethod(&button, &QPushButton::click, Qt::BlockingQueuedConnection);
  }));
  QTimer timer;
  QObject::connect(&timer, &QTimer::timeout, [&] { thread->start(); });
  timer.setSingleShot(true);
  timer.start(10);
  QObject::connect(thread.get(), &QThread::finished, &child,
                   [&] { child.start("date", {"-ud@0"}); });
  QObject::connect(&child, qOverload<int, QProcess::ExitStatus>(&QProcess::finished),
                   &QApplication::exit);
  int status = QApplication::exec();
  std::fputs(child.readAll().constData(), stdout);
  return thread->wait() ? status : 1;
}
