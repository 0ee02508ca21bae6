// About a million calls, bindings and handlers, over 300 turns of the event loop.
import QtQuick 2.15

Item {
    id: ledger
    width: 200
    height: 200
    property int turn: 0

    function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) }

    Repeater {
        model: 300
        Rectangle {
            property int balance: ledger.fib(3) + ledger.turn
            property int changes: 0
            onBalanceChanged: changes++
            x: balance % 200
            y: index % 200
            width: 2
            height: 2
        }
    }
    Timer {
        interval: 1
        running: true
        repeat: true
        onTriggered: if (++turn == 320) Qt.quit()
    }
}
