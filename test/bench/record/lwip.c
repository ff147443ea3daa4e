/* lwIP receiving data on each of several connections in turn. */
#include "host.h"
#include "timing.h"

enum {
    CONNECTIONS = 8
};

static struct tcp_pcb *connections[CONNECTIONS];
static uint64_t received;

static err_t consume(void *unused, struct tcp_pcb *connection, struct pbuf *data, err_t error)
{
    received += data->tot_len;
    tcp_recved(connection, data->tot_len);
    pbuf_free(data);
    return ERR_OK;
}

static uint64_t receive(const struct tcp_pcb *connection)
{
    struct pbuf *packet = pbuf_alloc(PBUF_RAW, TCP_HLEN + PAYLOAD, PBUF_RAM);
    struct tcp_hdr *header = packet->payload;
    *header = (struct tcp_hdr){.src = lwip_htons(connection->remote_port),
                               .dest = lwip_htons(connection->local_port),
                               .seqno = lwip_htonl(connection->rcv_nxt),
                               .ackno = PP_HTONL(SEND_SEQUENCE),
                               .wnd = lwip_htons(WINDOW)};
    TCPH_HDRLEN_FLAGS_SET(header, TCP_HLEN / 4, TCP_ACK);
    tcp_input(packet, &interface);
    return received;
}

int main(int argc, char **argv)
{
    start_host();
    for (int i = 0; i < CONNECTIONS; i++)
        connections[i] = establish(FIRST_REMOTE_PORT + i, consume);
    CASE("tcp_input", receive(connections[i * i % 11 % CONNECTIONS]))
    return 1;
}
