package io.github.concurrencylimiter.redis;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCredentialsProvider.ImmediateRedisCredentialsProvider;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.async.RedisScriptingAsyncCommands;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import io.lettuce.core.resource.ClientResources;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Opens sessions with one kind of Lettuce client.
 *
 * @param open blocks, and throws if Redis cannot be reached
 * @param shutDown stops the client and its threads
 */
record Connector(Supplier<Session> open, Runnable shutDown) {

    static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(3);
    static final TimeoutOptions NO_COMMAND_TIMEOUTS =
            TimeoutOptions.builder().timeoutCommands(false).build();

    /** A connection for the script, one on which to hear hints, and what else ends with them. */
    record Session(
            StatefulConnection<String, String> commands,
            RedisScriptingAsyncCommands<String, String> scripts,
            StatefulRedisPubSubConnection<String, String> hints,
            Supplier<CompletableFuture<Void>> afterClosing) {

        CompletableFuture<?> close() {
            return CompletableFuture.allOf(commands.closeAsync(), hints.closeAsync())
                    .thenCompose(closed -> afterClosing.get());
        }
    }

    static Connector to(RedisURI uri) {
        offerCredentialsToSentinels(uri);
        uri.setTimeout(CONNECT_TIMEOUT);
        uri.getSentinels().forEach(sentinel -> sentinel.setTimeout(CONNECT_TIMEOUT));
        RedisClient client = RedisClient.create(uri);
        // Sessions reconnects and Link keeps the deadlines, as they must for a user's client too.
        client.setOptions(ClientOptions.builder()
                .autoReconnect(false)
                .timeoutOptions(NO_COMMAND_TIMEOUTS)
                .socketOptions(
                        SocketOptions.builder().connectTimeout(CONNECT_TIMEOUT).build())
                .build());
        return new Connector(() -> sessionOn(client), client::shutdown);
    }

    /**
     * Lettuce gives a URL's credentials only to the primary. Sentinels may want the same or none, and refuse a user whom
     * they do not know. So each that has none of its own is tried without credentials, and then with them.
     */
    private static void offerCredentialsToSentinels(RedisURI uri) {
        for (RedisURI sentinel : List.copyOf(uri.getSentinels())) {
            if (hasPassword(uri) && !hasPassword(sentinel)) {
                uri.getSentinels()
                        .add(RedisURI.builder(sentinel)
                                .withAuthentication(uri.getCredentialsProvider())
                                .build());
            }
        }
    }

    /** Lettuce 7 has a provider that cannot be asked at once, but only for a URL with a password. */
    private static boolean hasPassword(RedisURI uri) {
        return !(uri.getCredentialsProvider() instanceof ImmediateRedisCredentialsProvider provider)
                || provider.resolveCredentialsNow().hasPassword();
    }

    /** Through a copy of the user's client. */
    static Connector like(RedisClient users, RedisURI uri) {
        ClientResources resources = UsersClients.resourcesLike(users);
        RedisClient client = RedisClient.create(resources, uri);
        client.setOptions(UsersClients.impatient(users.getOptions()));
        return new Connector(() -> sessionOn(client), () -> {
            client.shutdown();
            stop(resources);
        });
    }

    static Connector like(RedisClusterClient users) {
        ClientResources resources = UsersClients.resourcesLike(users);
        ClusterClients clients = new ClusterClients(users, resources);
        return new Connector(() -> sessionThrough(clients), () -> stop(resources));
    }

    private static void stop(ClientResources resources) {
        resources.shutdown(0, 2, TimeUnit.SECONDS).awaitUninterruptibly(3, TimeUnit.SECONDS);
    }

    private static Session sessionOn(RedisClient client) {
        StatefulRedisConnection<String, String> commands = client.connect();
        return session(
                commands, commands.async(), client::connectPubSub, () -> CompletableFuture.completedFuture(null));
    }

    private static Session sessionThrough(ClusterClients clients) {
        RedisClusterClient client = clients.create();
        Supplier<CompletableFuture<Void>> shutDown = () -> client.shutdownAsync(0, 1, TimeUnit.SECONDS);
        try {
            StatefulRedisClusterConnection<String, String> commands = client.connect();
            clients.rememberNodesOf(client);
            return session(commands, commands.async(), client::connectPubSub, shutDown);
        } catch (RuntimeException failure) {
            var unused = shutDown.get();
            throw failure;
        }
    }

    private static Session session(
            StatefulConnection<String, String> commands,
            RedisScriptingAsyncCommands<String, String> scripts,
            Supplier<StatefulRedisPubSubConnection<String, String>> hints,
            Supplier<CompletableFuture<Void>> afterClosing) {
        try {
            return new Session(commands, scripts, hints.get(), afterClosing);
        } catch (RuntimeException failure) {
            commands.close();
            throw failure;
        }
    }
}
