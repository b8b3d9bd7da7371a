package io.github.concurrencylimiter.redis;

import io.lettuce.core.RedisURI;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.resource.ClientResources;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes a cluster client for each session, which is like the user's but for a short timeout.
 *
 * <p>The user's own client cannot follow a failover in time. By default it never looks for one, and when it is asked to,
 * it waits a minute for a node that is frozen.
 */
final class ClusterClients {

    private final List<RedisURI> seeds;
    private final ClusterClientOptions options;
    private final ClientResources resources;
    private volatile List<RedisURI> knownNodes = List.of();

    ClusterClients(RedisClusterClient users, ClientResources resources) {
        this.seeds = UsersClients.seedsOf(users);
        this.options = ClusterClientOptions.builder(UsersClients.impatient(users.getOptions()))
                .build();
        this.resources = resources;
    }

    RedisClusterClient create() {
        List<RedisURI> nodes = new ArrayList<>(seeds);
        nodes.addAll(knownNodes);
        RedisClusterClient client = RedisClusterClient.create(resources, nodes);
        client.setOptions(options);
        return client;
    }

    /** Lets later clients start from every node, as the seeds may be just those that fail. */
    void rememberNodesOf(RedisClusterClient connected) {
        knownNodes = connected.getPartitions().stream()
                .map(node -> RedisURI.builder(seeds.get(0))
                        .withHost(node.getUri().getHost())
                        .withPort(node.getUri().getPort())
                        .build())
                .toList();
    }
}
