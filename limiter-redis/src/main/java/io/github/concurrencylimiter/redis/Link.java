package io.github.concurrencylimiter.redis;

import static io.lettuce.core.ScriptOutputType.MULTI;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.concurrencylimiter.redis.Connector.Session;
import io.github.concurrencylimiter.redis.Deadlines.Deadline;
import io.lettuce.core.RedisCommandTimeoutException;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/**
 * Runs the script on the current session.
 *
 * <p>Every run has a {@linkplain Deadlines deadline}, and none is buffered while disconnected, whatever the client's options. Runs
 * mostly reach Redis in order. One can overtake another around a reconnect or a flush of the scripts, or by being made on
 * Lettuce's own thread.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Failures reach the reply of the run.
final class Link {

    private static final String SCRIPT = readScript();
    private static final String SCRIPT_DIGEST = Layout.digest("SHA-1", SCRIPT);

    private final Sessions sessions;
    private final Options options;
    private final Deadlines deadlines;

    Link(Sessions sessions, Options options, ScheduledExecutorService timer) {
        this.sessions = sessions;
        this.options = options;
        this.deadlines = new Deadlines(timer, options);
    }

    boolean isConnected() {
        return sessions.open() != null;
    }

    <T> CompletableFuture<List<T>> run(List<String> keyList, List<String> argumentList) {
        Session current = sessions.open();
        if (current == null) {
            return CompletableFuture.failedFuture(sessions.whyNotConnected());
        }
        String[] keys = keyList.toArray(String[]::new);
        String[] arguments = argumentList.toArray(String[]::new);
        CompletableFuture<List<T>> reply = new CompletableFuture<>();
        try {
            RedisFuture<List<T>> command = current.scripts().evalsha(SCRIPT_DIGEST, MULTI, keys, arguments);
            Deadline deadline = deadlines.start(connectionFor(current, keys[0]), () -> timeOut(reply, command));
            command.whenComplete((value, failure) -> {
                if (failure instanceof RedisNoScriptException && !reply.isDone()) {
                    // EVAL, and not SCRIPT LOAD, as it goes to the one node of a cluster that needs it.
                    current.scripts()
                            .<List<T>>eval(SCRIPT, MULTI, keys, arguments)
                            .whenComplete((retried, retryFailure) -> complete(reply, deadline, retried, retryFailure));
                } else {
                    complete(reply, deadline, value, failure);
                }
            });
        } catch (RuntimeException failure) {
            reply.completeExceptionally(failure);
        }
        return reply;
    }

    /** A cluster's session has a connection to each node. */
    private static Object connectionFor(Session session, String key) {
        if (session.commands() instanceof StatefulRedisClusterConnection<?, ?> cluster) {
            RedisClusterNode owner = cluster.getPartitions().getMasterBySlot(SlotHash.getSlot(key));
            return List.of(cluster, owner == null ? "" : owner.getNodeId());
        }
        return session.commands();
    }

    private static <T> void complete(
            CompletableFuture<T> reply, Deadline deadline, T value, @Nullable Throwable failure) {
        deadline.answered();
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

    private static String readScript() {
        try (InputStream script = Link.class.getResourceAsStream("permits.lua")) {
            return new String(Objects.requireNonNull(script, "permits.lua").readAllBytes(), UTF_8);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
