// Ticks ten times, whatever the clock says, and quits. With the argument "endless" it goes on.
import QtQuick 2.15
import QtQuick.Window 2.15

Window {
    id: panel
    visible: true
    width: 100
    height: 100
    property int ticks: 0
    property int sum: 0
    property string caption: "sum " + sum // busy
    property int ahead: behind + ticks // loop
    property int behind: ahead + 1

    function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) }
    function stall() {
        for (var end = Date.now() + 150; Date.now() < end;)
            for (var i = 0; i < 10000; i++) {}
    }

    Repeater {
        model: 40
        Rectangle {
            x: index + panel.ticks
            width: 2
            height: 2
            color: "red"
        }
    }
    Image { source: "data:image/gif;base64,R0lGODdhAgADAIAAAP8AAAAAACwAAAAAAgADAAACAoRfADs=" }
    Timer {
        id: timer
        interval: 20
        running: true
        onTriggered: {
            fib(5);
            for (var i = 0; i < 50; i++)
                sum++;
            if (++ticks == 6)
                stall();
            if (ticks < 10 || Qt.application.arguments.indexOf("endless") > 0)
                Qt.callLater(timer.restart);
            else
                Qt.quit();
        }
    }
}
