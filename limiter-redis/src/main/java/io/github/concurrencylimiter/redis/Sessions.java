package io.github.concurrencylimiter.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.concurrencylimiter.redis.Connector.Session;
import io.lettuce.core.RedisConnectionException;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one session with Redis, and replaces it when it is of no more use.
 *
 * <p>An attempt to connect to a frozen server blocks for the client's own timeout, which may be a minute. So each has a
 * thread of its own, a slow one does not hold up the next, and the first to succeed wins.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Closing and subscribing deal with their own failures.
final class Sessions {

    private static final long RETRY_NANOS = MILLISECONDS.toNanos(500);
    private static final long OVERTAKE_AFTER_NANOS = MILLISECONDS.toNanos(1_500);

    /** Enough to keep trying throughout Lettuce's default timeout of a minute. */
    private static final int MAX_ATTEMPTS_AT_ONCE = 40;

    private final Connector connector;
    private final Options options;
    private final ScheduledExecutorService timer;
    private final BiConsumer<String, String> onMessage;

    private final Set<Session> unclosed = ConcurrentHashMap.newKeySet();
    private final ReentrantLock closing = new ReentrantLock();
    private volatile @Nullable Session current;
    private volatile RuntimeException whyNotConnected = new RedisConnectionException("Still connecting");
    private volatile boolean closed;
    private volatile boolean hintsWereRefused;

    // Guards the two fields below, and the changes of current and closed.
    private final ReentrantLock lock = new ReentrantLock();
    private int attempts;
    private long lastStartOrEnd = System.nanoTime() - RETRY_NANOS;

    Sessions(
            Connector connector,
            Options options,
            ScheduledExecutorService timer,
            BiConsumer<String, String> onMessage) {
        this.connector = connector;
        this.options = options;
        this.timer = timer;
        this.onMessage = onMessage;
    }

    /** The session, if it can take commands. */
    @Nullable
    Session open() {
        Session session = current;
        return session != null && session.commands().isOpen() ? session : null;
    }

    RuntimeException whyNotConnected() {
        return whyNotConnected;
    }

    /**
     * Starts an attempt to connect, if one is needed and it is time to try.
     *
     * @param commandsKeepFailing whether even an open session should go. It may lead to a dead host, or to a primary
     *     that has become a replica.
     * @param onEnd is told whether the attempt gave a new session
     */
    void reconnectIfNeeded(boolean commandsKeepFailing, Consumer<Boolean> onEnd) {
        holding(lock, () -> startAttemptIfDue(commandsKeepFailing, onEnd));
    }

    private void startAttemptIfDue(boolean commandsKeepFailing, Consumer<Boolean> onEnd) {
        Session old = current;
        boolean open = old != null && old.commands().isOpen() && old.hints().isOpen();
        long pause = attempts > 0 ? OVERTAKE_AFTER_NANOS : open ? options.graceNanos() : RETRY_NANOS;
        if (closed
                || (open && !commandsKeepFailing)
                || attempts == MAX_ATTEMPTS_AT_ONCE
                || System.nanoTime() - lastStartOrEnd < pause) {
            return;
        }
        Upkeep.newThread(() -> onEnd.accept(tryToReplace(old))).start();
        attempts++;
        lastStartOrEnd = System.nanoTime();
    }

    private boolean tryToReplace(@Nullable Session old) {
        try {
            Session fresh = connector.open().get();
            unclosed.add(fresh);
            if (!install(fresh, old)) {
                close(fresh);
                return false;
            }
            listenForHints(fresh);
            return true;
        } catch (RuntimeException failure) {
            whyNotConnected = failure;
            return false;
        } finally {
            holding(lock, this::ended);
        }
    }

    @SuppressWarnings("ReferenceEquality") // Another attempt has won exactly if the session is another object.
    private boolean install(Session fresh, @Nullable Session old) {
        lock.lock();
        try {
            if (closed || current != old) {
                return false;
            }
            current = fresh;
            whyNotConnected = new RedisConnectionException("The connection was closed");
            if (old != null) {
                // Its commands may finish first: in a cluster, only one of its nodes may be failing.
                timer.schedule(() -> close(old), options.timeout().toNanos(), NANOSECONDS);
            }
            return true;
        } finally {
            lock.unlock();
        }
    }

    private void ended() {
        attempts--;
        lastStartOrEnd = System.nanoTime();
    }

    private void listenForHints(Session fresh) {
        fresh.hints().addListener(new RedisPubSubAdapter<>() {
            @Override
            public void message(String channel, String message) {
                onMessage.accept(channel, message);
            }
        });
        // Apart, since an ACL may allow only one of them. Without this one, a change comes with the next answer.
        fresh.hints().async().subscribe(Layout.limitChannelOf(options.keyPrefix()));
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
        holding(lock, () -> closed = true);
        unclosed.forEach(this::close);
        connector.shutDown().run();
    }

    /** One at a time and to its end, as a cluster client can hang if it is shut down while a connection closes. */
    private void close(Session ending) {
        holding(closing, () -> {
            if (unclosed.contains(ending)) {
                ending.close()
                        .orTimeout(options.graceNanos(), NANOSECONDS)
                        .handle((nothing, failure) -> unclosed.remove(ending))
                        .join();
            }
        });
    }

    private static void holding(ReentrantLock held, Runnable step) {
        held.lock();
        try {
            step.run();
        } finally {
            held.unlock();
        }
    }
}
