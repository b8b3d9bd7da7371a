package io.github.concurrencylimiter.redis;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.async.RedisScriptingAsyncCommands;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Opens sessions with one kind of Lettuce client.
 *
 * @param open blocks, and throws if Redis cannot be reached
 * @param shutDown stops the client, unless it is the user's
 */
record Connector(Supplier<Session> open, Runnable shutDown) {

    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(3);

    /** A connection for the script, and one on which to hear hints. */
    record Session(
            StatefulConnection<String, String> commands,
            RedisScriptingAsyncCommands<String, String> scripts,
            StatefulRedisPubSubConnection<String, String> hints) {

        CompletableFuture<?> close() {
            return CompletableFuture.allOf(commands.closeAsync(), hints.closeAsync());
        }
    }

    static Connector to(RedisURI uri) {
        uri.setTimeout(CONNECT_TIMEOUT);
        uri.getSentinels().forEach(sentinel -> sentinel.setTimeout(CONNECT_TIMEOUT));
        RedisClient client = RedisClient.create(uri);
        // Link reconnects and keeps the deadlines, as it must for a user's client too.
        client.setOptions(ClientOptions.builder()
                .autoReconnect(false)
                .timeoutOptions(TimeoutOptions.builder().timeoutCommands(false).build())
                .socketOptions(
                        SocketOptions.builder().connectTimeout(CONNECT_TIMEOUT).build())
                .build());
        return new Connector(with(client).open(), client::shutdown);
    }

    static Connector with(RedisClient client) {
        return new Connector(
                () -> {
                    StatefulRedisConnection<String, String> commands = client.connect();
                    return session(commands, commands.async(), client::connectPubSub);
                },
                () -> {});
    }

    static Connector with(RedisClusterClient client) {
        return new Connector(
                () -> {
                    // Unless its options say so, the client never learns of a failover by itself.
                    client.refreshPartitions();
                    StatefulRedisClusterConnection<String, String> commands = client.connect();
                    return session(commands, commands.async(), client::connectPubSub);
                },
                () -> {});
    }

    private static Session session(
            StatefulConnection<String, String> commands,
            RedisScriptingAsyncCommands<String, String> scripts,
            Supplier<StatefulRedisPubSubConnection<String, String>> hints) {
        try {
            return new Session(commands, scripts, hints.get());
        } catch (RuntimeException failure) {
            commands.close();
            throw failure;
        }
    }
}
