package io.github.concurrencylimiter.redis;

import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.resource.ClientResources;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads from a user's client what a copy of it needs. That client itself would not do: it waits a minute for a server
 * that is frozen, and its owner may stop it, threads and all, while calls still run.
 *
 * <p>Only its URIs carry the credentials, and Lettuce has no public way to them.
 */
final class UsersClients {

    private UsersClients() {}

    static RedisURI uriOf(RedisClient client) {
        RedisURI uri;
        try {
            Field field = RedisClient.class.getDeclaredField("redisURI");
            field.setAccessible(true);
            uri = (RedisURI) field.get(client);
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException("This release of Lettuce does not tell a client's URI", failure);
        }
        if (uri.getHost() == null
                && uri.getSocket() == null
                && uri.getSentinels().isEmpty()) {
            throw new IllegalArgumentException("The Redis client must be created with a URI, but has none");
        }
        return impatient(uri);
    }

    static List<RedisURI> seedsOf(RedisClusterClient client) {
        List<RedisURI> seeds = new ArrayList<>();
        try {
            Method initialUris = RedisClusterClient.class.getDeclaredMethod("getInitialUris");
            initialUris.setAccessible(true);
            ((Iterable<?>) initialUris.invoke(client)).forEach(seed -> seeds.add(impatient((RedisURI) seed)));
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException("This release of Lettuce does not tell a cluster client's nodes", failure);
        }
        return seeds;
    }

    private static RedisURI impatient(RedisURI uri) {
        RedisURI.Builder copy = RedisURI.builder(uri).withTimeout(Connector.CONNECT_TIMEOUT);
        if (!uri.getSentinels().isEmpty()) {
            copy.withSentinelMasterId(uri.getSentinelMasterId());
            uri.getSentinels().forEach(sentinel -> copy.withSentinel(impatient(sentinel)));
        }
        return copy.build();
    }

    /** The same options, but for the timeouts. Link keeps the deadlines of commands. */
    static ClientOptions impatient(ClientOptions options) {
        return options.mutate()
                .timeoutOptions(Connector.NO_COMMAND_TIMEOUTS)
                .socketOptions(options.getSocketOptions()
                        .mutate()
                        .connectTimeout(Connector.CONNECT_TIMEOUT)
                        .build())
                .build();
    }

    /** Threads of our own, which reach a host in the same way as the client's. The caller must shut them down. */
    static ClientResources resourcesLike(AbstractRedisClient client) {
        ClientResources users = client.getResources();
        return ClientResources.builder()
                .socketAddressResolver(users.socketAddressResolver())
                .addressResolverGroup(users.addressResolverGroup())
                .nettyCustomizer(users.nettyCustomizer())
                .build();
    }
}
