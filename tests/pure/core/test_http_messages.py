"""The reader of HTTP responses, with a real connection whose bytes arrive in any pieces."""

import asyncio
import random
import socket
from itertools import pairwise

import pytest
from scrapy import Request
from scrapy.exceptions import DownloadFailedError, ResponseDataLossError

from rulecrawler.fetch.transport.connections import Connection, Pool
from rulecrawler.fetch.transport.messages import read_head, request_bytes
from rulecrawler.fetch.transport.proxies import Proxy


async def connected():
    ours, theirs = socket.socketpair()
    return (await asyncio.get_running_loop().create_connection(Connection, sock=ours))[1], theirs


async def read(pieces, hangs_up):
    connection, server = await connected()

    async def serve():
        for piece in pieces:
            server.sendall(piece)
            for _ in range(4):
                await asyncio.sleep(0)
        if hangs_up:
            server.shutdown(socket.SHUT_WR)

    serving = asyncio.create_task(serve())
    try:
        reply = await read_head(connection)
        return reply.status, b"".join([part async for part in reply.body()]), reply.leaves_connection_usable
    finally:
        serving.cancel()
        connection.close()
        server.close()


def in_pieces(data, chance):
    cuts = sorted({0, len(data), *(chance.randint(0, len(data)) for _ in range(chance.choice([0, 2, 40])))})
    return [data[start:end] for start, end in pairwise(cuts)]


def framed(body, chance):
    end = chance.choice([b"\r\n", b"\n"])
    head = chance.choice([b"", end, b"HTTP/1.1 100 Continue" + end * 2]) + b"HTTP/1.1 200 OK" + end
    if chance.random() < 0.4:
        return head + b"Content-Length: %d" % len(body) + end * 2 + body
    extension, trailer = chance.choice([b"", b" ", b";a=b"]), chance.choice([b"", b"X-Sum: 1" + end])
    chunks = [b"%X" % len(part) + extension + end + part + end for part in in_pieces(body, chance)]
    return head + b"Transfer-Encoding: chunked" + end * 2 + b"".join(chunks) + b"0" + end + trailer + end


def test_a_body_is_the_same_however_it_is_framed_and_split():
    chance = random.Random(1)
    for _ in range(300):
        body = bytes(chance.choices(b"0a\r\n<; ", k=chance.choice([0, 1, 30, 3000])))
        assert asyncio.run(read(in_pieces(framed(body, chance), chance), False)) == (200, body, True)


def test_a_response_that_is_cut_anywhere_before_the_end_of_its_document_fails():
    chance = random.Random(2)
    for _ in range(200):
        whole = framed(b"<html>" + b"<p>row" * 20 + b"\xff</html>", chance)
        with pytest.raises((DownloadFailedError, ResponseDataLossError)):
            asyncio.run(read(in_pieces(whole[: chance.randrange(whole.index(b"\xff"))], chance), True))


def test_a_connection_on_which_more_arrives_is_not_used_again():
    async def taken_after(leftover):
        pool, (connection, server) = Pool(), await connected()
        pool.put("site", connection)
        with server:
            server.sendall(leftover)
            await asyncio.sleep(0.02)
            taken = pool.take("site")
            connection.close()
        return taken is connection

    assert [asyncio.run(taken_after(leftover)) for leftover in (b"", b"HTTP/1.1 200 OK\r\n\r\n")] == [True, False]


def test_a_request_is_written_for_the_site_or_for_its_proxy():
    headers = {"X-A": "one\r\nX-B: two", "Proxy-Authorization": "Basic YQ=="}
    request = Request("http://board.test:80?q=通#top", method="POST", headers=headers)
    start, rest = b"?q=%E9%80%9A HTTP/1.1\r\nHost: board.test\r\nX-A: one X-B: two\r\n", b"Content-Length: 0\r\n\r\n"
    assert request_bytes(request, None) == b"POST /" + start + rest
    forwarded = request_bytes(request, Proxy("proxy.test", 80, False, b"Basic YQ=="))
    assert forwarded == b"POST http://board.test/" + start + b"Proxy-Authorization: Basic YQ==\r\n" + rest
