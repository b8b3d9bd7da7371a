package io.github.concurrencylimiter.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.concurrencylimiter.redis.Connector.Session;
import io.lettuce.core.RedisCommandTimeoutException;
import io.lettuce.core.RedisConnectionException;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The way to Redis: runs the script on the current session, and replaces that session when it is of no more use.
 *
 * <p>Every run ends within the timeout, and none is buffered while disconnected, whatever the client's options. Runs
 * reach Redis in the order in which they were made, except around a reconnect or a flush of the scripts.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Failures reach the reply of the run.
final class Link {

    private static final String SCRIPT = readScript();
    private static final String SCRIPT_DIGEST = Layout.digest("SHA-1", SCRIPT);
    private static final long RETRY_NANOS = MILLISECONDS.toNanos(500);

    private final Connector connector;
    private final Options options;
    private final ScheduledExecutorService timer;
    private final Consumer<String> onHint;

    private final Set<Session> currentAndRetired = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Session session;
    private volatile RuntimeException whyNotConnected = new RedisConnectionException("Still connecting");
    private volatile boolean closed;
    private volatile boolean hintsWereRefused;

    // Only for reconnectIfNeeded, which never runs twice at once.
    private long lastAttempt = System.nanoTime() - RETRY_NANOS;

    Link(Connector connector, Options options, ScheduledExecutorService timer, Consumer<String> onHint) {
        this.connector = connector;
        this.options = options;
        this.timer = timer;
        this.onHint = onHint;
    }

    boolean isConnected() {
        Session current = session;
        return current != null && current.commands().isOpen();
    }

    <T> CompletableFuture<T> run(ScriptOutputType type, String[] keys, String... arguments) {
        Session current = session;
        if (current == null || !current.commands().isOpen()) {
            return CompletableFuture.failedFuture(whyNotConnected);
        }
        CompletableFuture<T> reply = new CompletableFuture<>();
        try {
            RedisFuture<T> command = current.scripts().evalsha(SCRIPT_DIGEST, type, keys, arguments);
            Future<?> deadline = timer.schedule(
                    () -> timeOut(reply, command), options.timeout().toNanos(), NANOSECONDS);
            reply.whenComplete((value, failure) -> deadline.cancel(false));
            command.whenComplete((value, failure) -> {
                if (failure instanceof RedisNoScriptException && !reply.isDone()) {
                    // EVAL, and not SCRIPT LOAD, as it goes to the one node of a cluster that needs it.
                    current.scripts()
                            .<T>eval(SCRIPT, type, keys, arguments)
                            .whenComplete((retried, retryFailure) -> complete(reply, retried, retryFailure));
                } else {
                    complete(reply, value, failure);
                }
            });
        } catch (RuntimeException failure) {
            reply.completeExceptionally(failure);
        }
        return reply;
    }

    private static <T> void complete(CompletableFuture<T> reply, T value, @Nullable Throwable failure) {
        if (failure == null) {
            reply.complete(value);
        } else {
            reply.completeExceptionally(failure);
        }
    }

    private void timeOut(CompletableFuture<?> reply, Future<?> command) {
        reply.completeExceptionally(new RedisCommandTimeoutException(
                "No answer within " + options.timeout().toMillis() + " ms"));
        // Or a client that reconnects by itself would send it again.
        command.cancel(false);
    }

    /**
     * Opens a new session, if one is needed and it is time to try. This blocks.
     *
     * @param commandsKeepFailing whether even an open session should go. It may lead to a dead host, or to a primary
     *     that has become a replica.
     * @return whether there is a new session
     */
    boolean reconnectIfNeeded(boolean commandsKeepFailing) {
        Session old = session;
        boolean open = old != null && old.commands().isOpen() && old.hints().isOpen();
        if ((open && !commandsKeepFailing)
                || System.nanoTime() - lastAttempt < (open ? options.graceNanos() : RETRY_NANOS)) {
            return false;
        }
        try {
            Session fresh = connector.open().get();
            currentAndRetired.add(fresh);
            session = fresh;
            whyNotConnected = new RedisConnectionException("The connection was closed");
            retire(old);
            listenForHints(fresh);
            return true;
        } catch (RuntimeException failure) {
            whyNotConnected = failure;
            return false;
        } finally {
            lastAttempt = System.nanoTime();
            if (closed) {
                closeSessions();
            }
        }
    }

    /** Lets the old session's commands finish first: in a cluster, only one of its nodes may be failing. */
    private void retire(@Nullable Session old) {
        timer.schedule(() -> closeSession(old), options.timeout().toNanos(), NANOSECONDS);
    }

    private void listenForHints(Session fresh) {
        fresh.hints().addListener(new RedisPubSubAdapter<>() {
            @Override
            public void message(String channel, String limiterTag) {
                onHint.accept(limiterTag);
            }
        });
        fresh.hints()
                .async()
                .subscribe(Layout.channelOf(options.keyPrefix(), options.jvmId()))
                .whenComplete((nothing, failure) -> {
                    if (failure != null && !closed && !hintsWereRefused) {
                        Log.warn("Cannot subscribe in Redis, so waiting calls find free permits only by polling: "
                                + Log.describe(failure));
                    }
                    hintsWereRefused = failure != null;
                });
    }

    void close() {
        closed = true;
        closeSessions();
        connector.shutDown().run();
    }

    private void closeSessions() {
        currentAndRetired.forEach(this::closeSession);
    }

    /** One at a time and to its end, as a cluster client can hang if it is shut down while a connection closes. */
    private synchronized void closeSession(@Nullable Session ending) {
        if (ending != null && currentAndRetired.remove(ending)) {
            ending.close()
                    .orTimeout(options.graceNanos(), NANOSECONDS)
                    .handle((nothing, failure) -> true)
                    .join();
        }
    }

    private static String readScript() {
        try (InputStream script = Link.class.getResourceAsStream("permits.lua")) {
            return new String(Objects.requireNonNull(script, "permits.lua").readAllBytes(), UTF_8);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
