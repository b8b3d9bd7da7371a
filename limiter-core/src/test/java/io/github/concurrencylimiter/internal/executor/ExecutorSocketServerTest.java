package io.github.concurrencylimiter.internal.executor;

import static io.github.concurrencylimiter.SaturationPolicy.CALLER_RUNS;
import static io.github.concurrencylimiter.testing.Leaks.PATIENCE;
import static io.github.concurrencylimiter.testing.Leaks.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.LimitedExecutor;
import io.github.concurrencylimiter.testing.Caller;
import io.github.concurrencylimiter.testing.ExecutorFixture;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ExecutorSocketServerTest extends ExecutorFixture {

    private static final int WORKERS = 10;
    private static final int QUEUE = 100;
    private static final int CLIENTS = 200;

    private final AtomicInteger accepted = new AtomicInteger();
    private final AtomicInteger longestQueue = new AtomicInteger();
    private final AtomicInteger servedByAcceptLoop = new AtomicInteger();
    private final List<Socket> clients = new ArrayList<>();

    /** The overload is clients that connect and are slow to send their request. */
    @Test
    void overloadSlowsTheAcceptLoopAndEveryConnectionIsServed() throws IOException {
        LimitedExecutor executor = build(executor(WORKERS, QUEUE).saturationPolicy(CALLER_RUNS));
        try (ServerSocket server = new ServerSocket(0, CLIENTS, InetAddress.getLoopbackAddress())) {
            Caller<Integer> acceptLoop = Caller.start(() -> acceptAll(server, executor));
            for (int i = 0; i < CLIENTS; i++) {
                clients.add(new Socket(server.getInetAddress(), server.getLocalPort()));
            }

            // Each connection that the loop serves itself lets it accept exactly one more.
            for (int own = 1; own <= 20; own++) {
                int expected = own;
                eventually().until(() -> servedByAcceptLoop.get() == expected);
                assertThat(accepted).hasValue(WORKERS + QUEUE + own);
                clients.get(WORKERS + QUEUE + own - 1).getOutputStream().write(WORKERS + QUEUE + own - 1);
            }
            for (int i = 0; i < CLIENTS; i++) {
                if (i < WORKERS + QUEUE || i >= WORKERS + QUEUE + 20) {
                    clients.get(i).getOutputStream().write(i);
                }
            }

            for (int i = 0; i < CLIENTS; i++) {
                clients.get(i).setSoTimeout((int) PATIENCE.toMillis());
                assertThat(clients.get(i).getInputStream().read()).isEqualTo(i + 1);
            }
            assertThat(acceptLoop.get()).isEqualTo(CLIENTS);
            assertThat(longestQueue).hasValue(QUEUE);
            assertThat(executor.stats().rejected()).isEqualTo(servedByAcceptLoop.get());
        } finally {
            for (Socket client : clients) {
                client.close();
            }
        }
    }

    private int acceptAll(ServerSocket server, LimitedExecutor executor) throws IOException {
        Thread acceptLoop = Thread.currentThread();
        while (accepted.get() < CLIENTS) {
            Socket connection = server.accept();
            accepted.incrementAndGet();
            executor.execute(() -> {
                if (acceptLoop.equals(Thread.currentThread())) {
                    servedByAcceptLoop.incrementAndGet();
                }
                serve(connection);
            });
            longestQueue.accumulateAndGet(executor.stats().waiting(), Math::max);
        }
        return accepted.get();
    }

    private static void serve(Socket connection) {
        try (connection) {
            connection.getOutputStream().write(connection.getInputStream().read() + 1);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
