"""Prints `listening`, and then a line for each TCP connection and UDP datagram: `listener.py HOST PORT`.

It also runs in a pod, as the text of `python3 -c`, so it uses only the standard library.
"""

import select
import socket
import sys

if __name__ == "__main__":
    address = (sys.argv[1], int(sys.argv[2]))
    stream, datagrams = socket.create_server(address), socket.socket(type=socket.SOCK_DGRAM)
    datagrams.bind(address)
    print("listening", flush=True)
    while True:
        for ready in select.select([stream, datagrams], [], [])[0]:
            if ready is stream:
                connection, (peer, _) = stream.accept()
                connection.close()
            else:
                _, (peer, _) = datagrams.recvfrom(1024)
            print("contact from", peer, flush=True)
