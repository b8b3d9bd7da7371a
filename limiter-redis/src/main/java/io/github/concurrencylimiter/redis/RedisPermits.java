package io.github.concurrencylimiter.redis;

import io.github.concurrencylimiter.spi.PermitStore;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.cluster.RedisClusterClient;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A Redis in which limiters share their permits with other JVMs. One serves all of an application's limiters.
 *
 * <pre>{@code
 * RedisPermits redis = RedisPermits.builder("redis://localhost:6379").build();
 * ConcurrencyLimiter partner = ConcurrencyLimiter.builder("partner")
 *         .maxConcurrent(5)
 *         .permitStore(redis.storeFor("partner"))
 *         .build();
 * }</pre>
 *
 * <p>No more calls than the limit run at once while Redis keeps its data and their JVMs can renew their leases. The
 * permits of a dead JVM return within one lease. After a failover, or a pause longer than a lease, the limit can be
 * exceeded for a while: it is a limit and not a lock.
 *
 * <p>Thread-safe.
 */
public final class RedisPermits implements AutoCloseable {

    private final Options options;
    private final ScheduledExecutorService timer = Upkeep.newTimer();
    private final Map<String, RedisPermitStore> storesByTag = new ConcurrentHashMap<>();
    private final AtomicBoolean closed = new AtomicBoolean();
    private final Sessions sessions;
    private final Link link;
    private final Polls polls;

    private RedisPermits(Connector connector, Options options) {
        this.options = options;
        this.sessions = new Sessions(connector, options, timer, this::onMessage);
        this.link = new Link(sessions, options, timer);
        this.polls = new Polls(timer, options, storesByTag::size);
    }

    /**
     * Starts the settings for the Redis at a URL.
     *
     * @param url {@code redis://[[user]:password@]host[:port][/database]}, or {@code rediss://} for TLS, or {@code
     *     redis-sentinel://[[user]:password@]host:port[,host:port][/database]#master}. Sentinels that want
     *     a password get that one, unless {@code ?sentinelPassword=} and perhaps {@code &sentinelUsername=} come before
     *     the {@code #}.
     * @throws IllegalArgumentException if it is malformed. The message does not quote it.
     */
    public static Builder builder(String url) {
        RedisURI uri = RedisUrl.parse(present("url", url));
        return new Builder(() -> Connector.to(uri));
    }

    /**
     * Starts the settings for the Redis of a client. Connections are made with its URI and options, but for the
     * timeouts, on threads of their own. The client itself is never used or shut down.
     *
     * @throws IllegalArgumentException if it was created without a URI
     */
    public static Builder builder(RedisClient client) {
        RedisURI uri = UsersClients.uriOf(present("client", client));
        return new Builder(() -> Connector.like(client, uri));
    }

    /** As {@link #builder(RedisClient)}, for a Redis Cluster. */
    public static Builder builder(RedisClusterClient client) {
        present("client", client);
        return new Builder(() -> Connector.like(client));
    }

    /** Makes a store that admits nothing while Redis cannot be reached. See {@link #storeFor(String, int)}. */
    public PermitStore storeFor(String name) {
        return storeFor(name, 0);
    }

    /**
     * Makes the store for one limiter. It lasts until {@link #close}. This waits for one round trip.
     *
     * @param name what the JVMs share the limit by. Letter case, {@code -} and {@code _} do not tell names apart.
     * @param outageMaxConcurrent how many permits this JVM gives out while it cannot reach Redis, on top of the limit. The
     *     rest are rejected as {@code UNAVAILABLE}.
     * @throws IllegalArgumentException if the name is blank or has a store already, or the number is negative
     * @throws IllegalStateException if this is closed, or Redis may evict keys and that is not {@linkplain
     *     Builder#allowEviction allowed}
     */
    public PermitStore storeFor(String name, int outageMaxConcurrent) {
        Layout layout = new Layout(options.keyPrefix(), present("name", name));
        if (outageMaxConcurrent < 0) {
            throw new IllegalArgumentException(
                    "Limiter '" + name + "': outageMaxConcurrent must be at least 0, but is " + outageMaxConcurrent);
        }
        RedisPermitStore store = new RedisPermitStore(link, layout, options, timer, polls, outageMaxConcurrent);
        if (storesByTag.putIfAbsent(layout.tag(), store) != null) {
            throw new IllegalArgumentException(
                    "Limiter '" + name + "' has a store already. Build the limiter once, and share it.");
        }
        if (closed.get()) {
            storesByTag.remove(layout.tag());
            throw new IllegalStateException("Limiter '" + name + "' cannot have a store, as RedisPermits is closed");
        }
        // Loads the script and finds the cluster's node, so that the first call need not.
        store.renew().join();
        String eviction = store.health().whyEvictionIsRefused();
        if (eviction != null) {
            storesByTag.remove(layout.tag());
            throw new IllegalStateException("Limiter '" + name + "' cannot use this Redis. " + eviction);
        }
        return store;
    }

    /** Whether Redis is connected, and carried out the last command of every limiter. This does not block. */
    public boolean isReachable() {
        return !closed.get()
                && link.isConnected()
                && storesByTag.values().stream()
                        .noneMatch(store -> store.health().isFailing());
    }

    /**
     * The same for one limiter, whose keys may be on a node of their own, or be refused while others are not.
     *
     * @throws IllegalArgumentException if no store was made for that name
     */
    public boolean isReachable(String name) {
        return !storeOf(name).health().isFailing() && !closed.get() && link.isConnected();
    }

    /**
     * How often Redis turned out not to have the lease of a limiter's running call. Each time, its limit may have been
     * exceeded. This does not block.
     *
     * @throws IllegalArgumentException if no store was made for that name
     */
    public long lostLeases(String name) {
        return storeOf(name).lostLeases();
    }

    private RedisPermitStore storeOf(String name) {
        RedisPermitStore store = storesByTag.get(new Layout(options.keyPrefix(), present("name", name)).tag());
        if (store == null) {
            throw new IllegalArgumentException("Limiter '" + name + "' has no store here");
        }
        return store;
    }

    /**
     * Releases every lease, even of calls that still run, waits up to the timeout for Redis to confirm, and disconnects.
     * Waiting and later calls are rejected as {@code UNAVAILABLE}. Closing again does nothing.
     */
    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            Leases.whenAllEnd(storesByTag.values().stream()
                            .map(RedisPermitStore::close)
                            .toList())
                    .join();
            sessions.close();
            timer.shutdown();
        }
    }

    private void onMessage(String channel, String message) {
        String[] tagAndKey = message.split(" ", 2);
        RedisPermitStore store = storesByTag.get(tagAndKey[0]);
        if (store == null) {
            return;
        }
        if (channel.equals(Layout.limitChannelOf(options.keyPrefix()))) {
            store.onLimitStored();
        } else {
            store.hint(tagAndKey.length == 2 ? tagAndKey[1] : null);
        }
    }

    private static <T> T present(String setting, @Nullable T value) {
        if (value == null) {
            throw new IllegalArgumentException("The Redis " + setting + " must be set, but is null");
        }
        return value;
    }

    /**
     * The settings. A bad one throws {@link IllegalArgumentException}, which names it and its value: at once, or from
     * {@link #build()} when two do not fit together. Not thread-safe.
     */
    public static final class Builder {

        private static final Duration MAX_DURATION = Duration.ofDays(1);
        private static final Pattern KEY_PREFIX = Pattern.compile("[\\p{Graph}&&[^{}\"']]{1,100}");

        private final Supplier<Connector> connector;
        private Duration lease = Duration.ofSeconds(15);
        private Duration timeout = Duration.ofMillis(250);
        private String keyPrefix = "concurrency-limiter";
        private boolean allowEviction;

        private Builder(Supplier<Connector> connector) {
            this.connector = connector;
        }

        /**
         * How long the permits of a dead JVM stay taken: from a second to a day, and 15 seconds by default. Calls may
         * run for longer, as leases are renewed every third of this.
         */
        public Builder lease(Duration lease) {
            this.lease = within("lease", lease, Duration.ofSeconds(1));
            return this;
        }

        /** How long Redis may be silent while an answer is due: from 1 ms to half the lease, and 250 ms by default. */
        public Builder timeout(Duration timeout) {
            this.timeout = within("timeout", timeout, Duration.ofMillis(1));
            return this;
        }

        /**
         * What the keys and channels in Redis start with: up to 100 ASCII characters, with no blanks, braces or quotes.
         * JVMs that differ in it share no limits. The default is {@code concurrency-limiter}.
         */
        public Builder keyPrefix(String keyPrefix) {
            String prefix = present("keyPrefix", keyPrefix).strip();
            if (!KEY_PREFIX.matcher(prefix).matches()) {
                throw new IllegalArgumentException("The Redis keyPrefix must be 1 to 100 ASCII characters, with no "
                        + "blanks, braces or quotes, but is '" + prefix.replaceAll("\\p{Cc}", "?") + "'");
            }
            this.keyPrefix = prefix;
            return this;
        }

        /**
         * Whether to use a Redis that has a {@code maxmemory} and a policy other than {@code noeviction}. When it is full
         * it may drop the leases of running calls, so that the limit is passed. By default {@link #storeFor} refuses such
         * a server, and one that is found out later counts as down. One that does not allow {@code INFO} is trusted.
         */
        public Builder allowEviction(boolean allowEviction) {
            this.allowEviction = allowEviction;
            return this;
        }

        /**
         * Connects, and waits up to 10 seconds for that first attempt. A Redis that is down is no error: connecting goes
         * on in the background.
         */
        public RedisPermits build() {
            if (timeout.multipliedBy(2).compareTo(lease) > 0) {
                throw new IllegalArgumentException("The Redis timeout must be at most half the lease ("
                        + lease.toMillis() + " ms), but is " + timeout.toMillis() + " ms");
            }
            Options options = new Options(
                    lease, timeout, keyPrefix, allowEviction, UUID.randomUUID().toString());
            RedisPermits permits = new RedisPermits(connector.get(), options);
            Log.info("This JVM's id in Redis is " + options.jvmId() + ", under the key prefix " + keyPrefix);
            Upkeep.start(permits.sessions, permits.storesByTag.values(), permits.timer);
            return permits;
        }

        private static Duration within(String setting, Duration value, Duration least) {
            if (present(setting, value).compareTo(least) < 0 || value.compareTo(MAX_DURATION) > 0) {
                throw new IllegalArgumentException(
                        "The Redis " + setting + " must be from " + least.toMillis() + " ms to a day, but is " + value);
            }
            return value;
        }
    }
}
